# One GPU to a pod. The autoscaler sets how many there are.
apiVersion: apps/v1
kind: Deployment
metadata: {name: warpmill-worker}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: warpmill, app.kubernetes.io/component: worker}
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # there may be no GPU to spare
  template:
    metadata:
      labels: {app.kubernetes.io/name: warpmill, app.kubernetes.io/component: worker}
    spec:
      # runtimeClassName: nvidia # needed on k3s, and wherever else NVIDIA's runtime is not the default
      terminationGracePeriodSeconds: 300 # for its jobs to save their checkpoints; it exits as soon as they have
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: tokens
          secret:
            secretName: warpmill
            items: [{key: tokens, path: tokens}]
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      containers:
        - name: warpmill
          image: warpmill
          args: [--role=worker, --device=cuda, --token-file=/etc/warpmill/tokens]
          resources:
            limits: {nvidia.com/gpu: "1", cpu: "4", memory: 16Gi} # --threads and --max-memory follow these
          env:
            - name: WARPMILLD_STORE
              valueFrom:
                secretKeyRef: {name: warpmill, key: WARPMILLD_STORE}
          volumeMounts: [{name: tokens, mountPath: /etc/warpmill, readOnly: true}]
          ports: [{name: http, containerPort: 8080}]
          # A node that has lost the database is alive but not ready, and recovers with no restart.
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 2, timeoutSeconds: 2}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
