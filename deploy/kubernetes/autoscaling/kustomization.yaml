# The base, with workers scaled by KEDA. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, scaled-object.yaml]
