apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobnet-scheduler
spec:
  replicas: 2
  selector:
    matchLabels: {app: jobnet-scheduler}
  template:
    metadata:
      labels: {app: jobnet-scheduler}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: jobnet-scheduler}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: scheduler
          image: jobnet
          args: [scheduler]
          envFrom:
            - configMapRef: {name: jobnet}
          env:
            - name: JOBNET_DATABASE_URL
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_DATABASE_URL}}
            - name: JOBNET_REDIS_URL
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_REDIS_URL}}
          # Leaves time for a migration.
          startupProbe:
            exec: {command: [jobnet, health, scheduler]}
            periodSeconds: 5
            timeoutSeconds: 10
            failureThreshold: 120
          # Passes for a standby too, and through an outage of Redis or the database.
          livenessProbe:
            exec: {command: [jobnet, health, scheduler]}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 3
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/jobnet}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: jobnet-scheduler
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: jobnet-scheduler}
