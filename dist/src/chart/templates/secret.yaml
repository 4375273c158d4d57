{{- if not .Values.auth.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "baton.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "baton.name" . }}
  labels: {{- include "baton.labels" (list . "auth") | nindent 4 }}
  annotations:
    # Like the volumes, it outlasts the release.
    helm.sh/resource-policy: keep
data:
  password: {{ $kept.password | default (randAlphaNum 32 | b64enc) | quote }}
  token: {{ $kept.token | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
