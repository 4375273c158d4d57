{{- /* Refuses what the schema cannot. `lookup` finds nothing in `helm template`. */}}
{{- $name := include "baton.name" . }}
{{- $count := int (include "baton.nodeCount" .) }}

{{- if and (eq .Values.mode "group") (lt (int .Values.replicas) 1) }}
  {{- fail "a group needs replicas of at least 1" }}
{{- else if and (eq .Values.mode "cluster") (eq .Values.front.program "gateway") }}
  {{- fail "front.program gateway is for mode group; a cluster takes the proxy" }}
{{- else if gt $count 500 }}
  {{- fail (printf "a release may have 500 nodes, and these shards and replicas take %d" $count) }}
{{- end }}

{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace (print $name "-controller") }}
  {{- if ne (int .spec.replicas) (int $.Values.controller.count) }}
    {{- fail (printf "controller.count is %v, and cannot be changed" .spec.replicas) }}
  {{- end }}
{{- end }}

{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace (print $name "-node") }}
  {{- $was := .metadata.annotations }}
  {{- if ne (get $was "baton/mode") $.Values.mode }}
    {{- fail "mode cannot be changed; install a second release, and copy the data with `baton import`" }}
  {{- else if ne (get $was "baton/tls") (toString (ne $.Values.tls.existingSecret "")) }}
    {{- fail "TLS cannot be turned on or off in a rollout, since old and new pods could not talk; delete the StatefulSets first, which keeps their volumes" }}
  {{- end }}
{{- end }}
