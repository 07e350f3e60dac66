# A cluster on one machine. Fill in .env (see .env.example), then: docker compose up --detach --build --scale worker=3
name: jobnet

x-jobnet: &jobnet
  build: {context: ., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-redis-only: &redis-only
  JOBNET_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  JOBNET_LOG_FORMAT: ${JOBNET_LOG_FORMAT:-plain}

x-with-database: &with-database
  <<: *redis-only
  JOBNET_DATABASE_URL: postgresql://jobnet:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/jobnet
  JOBNET_NODE_LEASE: ${JOBNET_NODE_LEASE:-5m}
  JOBNET_WEB_URL: ${JOBNET_WEB_URL:-http://127.0.0.1:8750}

x-probe: &probe
  interval: 15s
  timeout: 10s
  retries: 3
  start_period: 1m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: jobnet
      POSTGRES_DB: jobnet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      <<: *probe
      interval: 3s
      # Over TCP, since the image first starts a temporary server on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=jobnet]

  # It keeps nothing on disk: the leader rebuilds it from PostgreSQL.
  redis:
    image: redis:7.4
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *probe
      interval: 3s
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  scheduler:
    <<: *jobnet
    command: [scheduler]
    deploy: {replicas: 2}
    environment: *with-database
    networks: [default, database]
    depends_on: &servers
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, jobnet, health, scheduler]

  # Each is a node named after its container. Jobs can reach neither the database nor its password.
  worker:
    <<: *jobnet
    command: [worker, --jobnets=5]
    environment:
      <<: *redis-only
      # For jobs with `api: true`.
      JOBNET_URL: http://web:8750
    volumes: ["${WORK_FOLDER:-work}:/work"]
    # Longer than the longest job: a stopped worker lets running jobs finish.
    stop_grace_period: 1h
    # So that `down` stops the schedulers only once the workers have drained.
    depends_on:
      scheduler: {condition: service_started}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, jobnet, health, worker]

  web:
    <<: *jobnet
    command: [web, --host=0.0.0.0, --port=8750]
    environment:
      <<: *with-database
      JOBNET_OIDC_ISSUER: "${JOBNET_OIDC_ISSUER:-}"
      JOBNET_OIDC_CLIENT_ID: "${JOBNET_OIDC_CLIENT_ID:-}"
      JOBNET_OIDC_CLIENT_SECRET: "${JOBNET_OIDC_CLIENT_SECRET:-}"
      JOBNET_OIDC_GROUPS_CLAIM: "${JOBNET_OIDC_GROUPS_CLAIM:-}"
    networks: [default, database]
    ports: ["127.0.0.1:${WEB_PORT:-8750}:8750"]
    depends_on: *servers
    healthcheck:
      <<: *probe
      # Without a space, here and for Flower, since Podman's Docker API splits a probe's arguments at spaces.
      test: [CMD, python, -c, "__import__('urllib.request').request.urlopen('http://127.0.0.1:8750/healthz')"]

  flower:
    <<: *jobnet
    command: [flower, --address=0.0.0.0, --port=5555]
    environment:
      <<: *redis-only
      FLOWER_BASIC_AUTH: admin:${FLOWER_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${FLOWER_PORT:-5555}:5555"]
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "__import__('urllib.request').request.urlopen('http://127.0.0.1:5555/healthcheck')"]

networks:
  database: {internal: true}

volumes:
  postgres:
  work:
