{{- $name := include "baton.name" . }}
{{- if .Values.monitoring.prometheus }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{- merge (include "baton.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: baton
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  podMetricsEndpoints:
    # The rules expect jobs whose names begin with baton.
    - port: http
      relabelings: &job
        - {targetLabel: job, replacement: baton/{{ .Release.Namespace }}/{{ .Release.Name }}}
    - port: api
      relabelings: *job
      authorization:
        credentials: {name: {{ include "baton.secret" . | quote }}, key: token}
      {{- with .Values.tls.existingSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ include "baton.host" (list $ "controller" 0) }}
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- merge (include "baton.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "monitoring/prometheus-rules.yml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.grafana }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{- merge (include "baton.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data: {{- (.Files.Glob "monitoring/grafana-dashboard.json").AsConfig | nindent 2 }}
{{- end }}
