{{/* Short enough for the longest suffix, and the hash that a StatefulSet adds in a label. */}}
{{- define "baton.name" -}}
{{- ternary .Release.Name (print .Release.Name "-baton") (contains "baton" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* The domain of the namespace's Services. */}}
{{- define "baton.domain" -}}
{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}

{{/* The host name of a StatefulSet's pod. Takes the root, the component and the ordinal. */}}
{{- define "baton.host" -}}
{{- $set := print (include "baton.name" (index . 0)) "-" (index . 1) -}}
{{ $set }}-{{ index . 2 }}.{{ $set }}.{{ include "baton.domain" (index . 0) }}
{{- end }}

{{- define "baton.address" -}}
{{ include "baton.name" . }}.{{ include "baton.domain" . }}:6379
{{- end }}

{{- define "baton.controllers" -}}
{{- range $i := until (int .Values.controller.count) }}{{ if $i }},{{ end }}{{ include "baton.host" (list $ "controller" $i) }}:7380{{ end }}
{{- end }}

{{- define "baton.secret" -}}
{{ .Values.auth.existingSecret | default (include "baton.name" .) }}
{{- end }}

{{- define "baton.shards" -}}
{{ ternary .Values.shards 1 (eq .Values.mode "cluster") }}
{{- end }}

{{- define "baton.nodeCount" -}}
{{ mul (include "baton.shards" .) (add1 .Values.replicas) }}
{{- end }}

{{/* These two take the root and the component. */}}
{{- define "baton.selector" -}}
app.kubernetes.io/name: baton
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "baton.labels" -}}
{{ include "baton.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}
