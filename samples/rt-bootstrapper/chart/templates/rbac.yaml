{{- $name := include "rtb.name" . }}
{{- $copies := include "rtb.copies" . | fromYaml }}
{{- $housekeeping := .Values.housekeeping.mode | default "off" }}
{{- include "rtb.account" (list . "") }}
---
# It owns the webhook's registration, which the garbage collector therefore removes at uninstall.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "rtb.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  # Kubernetes cannot limit "create" to a name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ include "rtb.registration" . }}]
    verbs: [get, update]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ $name }}]
    verbs: [get]
  {{- with $copies.secret }}
  # Copies are watched by label, which RBAC cannot express.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch, create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ quote . }}]
    verbs: [get, update, delete]
  {{- end }}
  {{- with $copies.configMap }}
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch, create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ quote . }}]
    verbs: [get, update, delete]
  {{- end }}
  {{- if or $copies.secret $copies.configMap (ne $housekeeping "off") }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if ne $housekeeping "off" }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  {{- end }}
  {{- if eq $housekeeping "evict" }}
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get]
  - apiGroups: [apps]
    resources: [replicasets, statefulsets, daemonsets]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "rtb.metadata" (list . "") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ $name }}-config]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [1d97a37c.kyma-project.io]
    verbs: [get, update]
  {{- if eq .Values.tls.mode "self-managed" }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $name }}-tls]
    verbs: [get, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "rtb.metadata" (list . "") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
