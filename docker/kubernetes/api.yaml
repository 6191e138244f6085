apiVersion: v1
kind: Service
metadata: {name: warpmill}
spec:
  selector: {app.kubernetes.io/name: warpmill, app.kubernetes.io/component: api}
  ports: [{name: http, port: 8080, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: warpmill-api}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: warpmill, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: warpmill, app.kubernetes.io/component: api}
    spec:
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
      containers:
        - name: warpmill
          image: warpmill
          # Add --admin=NAME for an owner who may manage everyone's jobs.
          args: [--role=api, --token-file=/etc/warpmill/tokens]
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          lifecycle:
            preStop: {exec: {command: [sleep, "5"]}} # until the Service has stopped sending it clients
          env:
            # The image asks for every GPU, and where NVIDIA's runtime is the default it would be given them.
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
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
