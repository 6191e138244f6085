# The larger of the two demands wins. A metrics adapter must serve both; docs/server/scaling.md gives its queries.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: warpmill-worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: warpmill-worker}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    # A worker for every eight jobs that wait, which is as many as its GPU has streams.
    - type: External
      external:
        metric: {name: warpmill_queue_depth}
        target: {type: AverageValue, averageValue: "8"}
    # The queue is also empty when the workers are just keeping up, so never fewer than have a job.
    - type: External
      external:
        metric: {name: warpmill_workers_busy}
        target: {type: AverageValue, averageValue: "1"}
  behavior:
    scaleDown:
      # The pod that goes may be a busy one, whose jobs then wait for another worker.
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
