{{- if eq .Values.tls.mode "cert-manager" }}
{{- $name := include "rtb.name" . }}
{{- if not .Values.tls.issuerRef -}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "rtb.metadata" (list . "") | nindent 2 }}
spec:
  selfSigned: {}
---
{{- end }}
# The bootstrapper publishes ca.crt as the caBundle itself, so no CA injector is involved.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "rtb.metadata" (list . "") | nindent 2 }}
spec:
  secretName: {{ $name }}-cert
  # Without a subject, a self-signed certificate has an empty issuer, which Java refuses to parse.
  commonName: {{ $name }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  usages: [digital signature, server auth]
  issuerRef: {{- .Values.tls.issuerRef | default (dict "kind" "Issuer" "name" $name) | toYaml | nindent 4 }}
{{- end }}
