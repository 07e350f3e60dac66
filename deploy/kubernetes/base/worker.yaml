# Each pod is a node named after itself. There is no `replicas`, so that applying this again does not undo scaling.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobnet-worker
spec:
  selector:
    matchLabels: {app: jobnet-worker}
  template:
    metadata:
      labels: {app: jobnet-worker}
      # The cluster autoscaler gives an evicted pod 10 minutes by default, whatever the grace period below, and a
      # Karpenter NodePool may set a limit too. The price is that a machine is removed only once its workers have gone.
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        karpenter.sh/do-not-disrupt: "true"
    spec:
      # Longer than the longest job: on SIGTERM the worker lets running jobs finish.
      terminationGracePeriodSeconds: 3600
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: jobnet
          args: [worker, --jobnets=5]
          envFrom:
            - configMapRef: {name: jobnet}
          env:
            - name: JOBNET_REDIS_URL
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_REDIS_URL}}
            # For jobs with `api: true`.
            - {name: JOBNET_URL, value: "http://jobnet-web:8750"}
          readinessProbe:
            exec: {command: [jobnet, health, worker]}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 2
          # Outlasts JOBNET_NODE_LEASE, since the probe also fails while Redis is away, and jobs survive that long.
          livenessProbe:
            exec: {command: [jobnet, health, worker]}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 12
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/jobnet}
            - {name: tmp, mountPath: /tmp}
            - {name: work, mountPath: /work}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: work, emptyDir: {}}
