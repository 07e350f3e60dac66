apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobnet-web
spec:
  replicas: 2
  selector:
    matchLabels: {app: jobnet-web}
  template:
    metadata:
      labels: {app: jobnet-web}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: web
          image: jobnet
          args: [web, --host=0.0.0.0, --port=8750]
          envFrom:
            - configMapRef: {name: jobnet}
          env:
            - name: JOBNET_DATABASE_URL
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_DATABASE_URL}}
            - name: JOBNET_REDIS_URL
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_REDIS_URL}}
            - name: JOBNET_OIDC_CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: jobnet, key: JOBNET_OIDC_CLIENT_SECRET, optional: true}}
          ports:
            - {name: http, containerPort: 8750}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 3
          livenessProbe:
            tcpSocket: {port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 192Mi}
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
  name: jobnet-web
  labels: {app: jobnet-web}
spec:
  selector: {app: jobnet-web}
  ports:
    - {name: http, port: 8750, targetPort: http}
