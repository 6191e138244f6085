# See docs/server/scaling.md. Put the two files of the secret beside this one, name your image, and then:
#   kubectl apply --kustomize docker/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, worker.yaml, autoscaler.yaml]
images:
  - {name: warpmill, newName: registry.example/warpmill, newTag: 0.2.0}
# The secret's name follows from its contents, so applying a change replaces every pod, and none needs a SIGHUP.
secretGenerator:
  - name: warpmill
    files: [tokens=tokens.secret] # an [owner:]secret on each line
    envs: [store.secret] # WARPMILLD_STORE=postgresql://user:password@host/database
