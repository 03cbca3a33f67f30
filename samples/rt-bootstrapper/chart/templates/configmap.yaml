apiVersion: v1
kind: ConfigMap
metadata: {{- include "rtb.metadata" (list . "-config") | nindent 2 }}
data:
  {{- dict "config.yaml" (include "rtb.config" .) | toYaml | nindent 2 }}
