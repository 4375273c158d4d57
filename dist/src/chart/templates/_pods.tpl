{{/* What every pod's spec has, up to its volumes, to which it may add. Takes the root and the component. */}}
{{- define "baton.pod" -}}
{{- $values := (first .).Values -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with $values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
topologySpreadConstraints:
  {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "baton.selector" $ | nindent 8 }}
  {{- end }}
volumes:
  - name: tmp
    emptyDir: {}
  - name: auth
    secret: {secretName: {{ include "baton.secret" (first .) | quote }}, defaultMode: 288} # 0440
  {{- with $values.tls.existingSecret }}
  - name: tls
    secret: {secretName: {{ quote . }}, defaultMode: 288}
  {{- end }}
{{- end }}

{{/* What every container has, up to its mounts, to which it may add. */}}
{{- define "baton.container" -}}
image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  - {name: auth, mountPath: /etc/baton/auth, readOnly: true}
  {{- if .Values.tls.existingSecret }}
  - {name: tls, mountPath: /etc/baton/tls, readOnly: true}
  {{- end }}
{{- end }}

{{/* The options with which a program dials. */}}
{{- define "baton.tlsOptions" -}}
{{- if .Values.tls.existingSecret -}}
- --tls
- --cacert=/etc/baton/tls/ca.crt
- --cert=/etc/baton/tls/tls.crt
- --key=/etc/baton/tls/tls.key
{{- end }}
{{- end }}

{{/* Takes the root and the size. */}}
{{- define "baton.claims" -}}
volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      {{- with (first .).Values.storageClassName }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ last . | quote }}}
{{- end }}

{{/* Takes the root and the component. */}}
{{- define "baton.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "baton.name" (first .) }}-{{ last . }}
  labels: {{- include "baton.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "baton.selector" . | nindent 6 }}
{{- end }}
