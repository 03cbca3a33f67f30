apiVersion: v1
kind: Service
metadata: {{- include "rtb.metadata" (list . "") | nindent 2 }}
spec:
  selector: {{- include "rtb.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.webhook.servicePort }}, targetPort: webhook, appProtocol: https}
    - {name: metrics, port: {{ .Values.metrics.port }}, targetPort: metrics, appProtocol: http}
