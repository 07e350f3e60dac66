# From the repository's root: docker build -f deploy/Dockerfile -t jobnet:0.3.0 .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY scheduler scheduler
COPY workers workers
RUN python -m venv /opt/jobnet && /opt/jobnet/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && chmod 0711 /usr/bin/tini* \
    && groupadd --gid 10001 jobnet \
    && useradd --uid 10001 --gid 10001 --home-dir /work jobnet \
    && install -d -o jobnet -g jobnet /work /var/lib/jobnet
COPY --from=build /opt/jobnet /opt/jobnet
ENV PATH=/opt/jobnet/bin:$PATH JOBNET_HOME=/var/lib/jobnet
USER 10001:10001
WORKDIR /work
# tini reaps the processes that jobs leave behind. As jobs cannot read its program, Linux also keeps its environment,
# with the Redis URL, from them.
ENTRYPOINT ["tini", "--", "jobnet"]
CMD ["--help"]
