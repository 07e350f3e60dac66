# Needs PostgreSQL, Redis and the Secret `jobnet`: see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [scheduler.yaml, worker.yaml, web.yaml, flower.yaml]
images:
  - {name: jobnet, newName: jobnet, newTag: 0.3.0}
configMapGenerator:
  - name: jobnet
    literals: [JOBNET_LOG_FORMAT=json]
