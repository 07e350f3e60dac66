apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: jobnet-worker
spec:
  scaleTargetRef: {name: jobnet-worker}
  # 0 works too, if every trigger's `start_within` leaves time for a pod to start.
  minReplicaCount: 1
  maxReplicaCount: 20
  pollingInterval: 15
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 300}
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        # Every web server reports the whole cluster, so max and not sum.
        query: max(jobnet_slots_wanted{group="*"})
        # A worker's --jobnets.
        threshold: "5"
        # A failed scrape must not read as no work.
        ignoreNullValues: "false"
