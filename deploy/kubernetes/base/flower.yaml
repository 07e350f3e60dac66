apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobnet-flower
spec:
  replicas: 1
  selector:
    matchLabels: {app: jobnet-flower}
  template:
    metadata:
      labels: {app: jobnet-flower}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: flower
          image: jobnet
          args: [flower, --address=0.0.0.0, --port=5555]
          envFrom:
            - configMapRef: {name: jobnet}
          env:
            - name: JOBNET_REDIS_URL
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_REDIS_URL}}
            - name: FLOWER_BASIC_AUTH
              valueFrom: {secretKeyRef: {name: jobnet, key: FLOWER_BASIC_AUTH}}
          ports:
            - {name: http, containerPort: 5555}
          readinessProbe:
            httpGet: {path: /healthcheck, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: /healthcheck, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 256Mi}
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
apiVersion: v1
kind: Service
metadata:
  name: jobnet-flower
  labels: {app: jobnet-flower}
spec:
  selector: {app: jobnet-flower}
  ports:
    - {name: http, port: 5555, targetPort: http}
