{{- define "baton.config" -}}
dir /data
http-port 9121
appendonly yes
requirepass-file /etc/baton/auth/password
primaryauth-file /etc/baton/auth/password
include /etc/baton/auth/*.conf
{{- if eq .Values.mode "cluster" }}
cluster-enabled yes
{{- else if and .Values.front.count (eq .Values.front.program "gateway") }}
redirect-announce-address {{ include "baton.address" . }}
{{- end }}
{{- if .Values.tls.existingSecret }}
port 0
tls-port 6379
tls-cert-file /etc/baton/tls/tls.crt
tls-key-file /etc/baton/tls/tls.key
tls-ca-cert-file /etc/baton/tls/ca.crt
tls-auto-reload-interval 60
tls-auth-clients {{ ternary "yes" "no" .Values.tls.authClients }}
tls-replication yes
tls-cluster yes
# Clients check the certificate against the host that they are sent to.
cluster-preferred-endpoint-type hostname
{{- end }}
{{ .Values.config }}
{{- end -}}

apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "baton.name" . }}-node
  labels: {{- include "baton.labels" (list . "node") | nindent 4 }}
data:
  baton.conf: {{- include "baton.config" . | toYaml | nindent 4 }}
