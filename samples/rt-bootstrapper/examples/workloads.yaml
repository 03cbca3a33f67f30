# The config lists team-*, so this one gets the mirror and its pull Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: team-a
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: nginx:1.27
        ports:
        - containerPort: 8080
---
# This namespace opts in by itself, and its CronJob declines one feature.
apiVersion: v1
kind: Namespace
metadata:
  name: billing
  annotations:
    rt-cfg.kyma-project.io/all: "true"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: invoices
  namespace: billing
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          annotations:
            rt-cfg.kyma-project.io/add-cluster-trust-bundle: "false"
        spec:
          restartPolicy: Never
          containers:
          - name: invoices
            image: ghcr.io/kyma-project/invoices:1.10
