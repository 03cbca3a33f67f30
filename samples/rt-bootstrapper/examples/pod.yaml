apiVersion: v1
kind: Pod
metadata:
  name: cache
  namespace: kyma-system
spec:
  containers:
  - name: redis
    image: redis:7.2
