{{- /* A Job that repeats `baton cluster apply` until it succeeds. Takes the root and further options. */}}
{{- define "baton.applyJob" -}}
{{- $root := first . -}}
activeDeadlineSeconds: {{ $root.Values.apply.timeoutSeconds | int }}
template:
  metadata:
    labels: {{- include "baton.labels" (list $root "apply") | nindent 6 }}
    annotations: {{ toJson $root.Values.podAnnotations }}
  spec:
    restartPolicy: OnFailure
    terminationGracePeriodSeconds: 1
    {{- include "baton.pod" (list $root "apply") | nindent 4 }}
    containers:
      - name: apply
        {{- include "baton.container" $root | nindent 8 }}
        env:
          - name: LAYOUT
            value: |
              shards: {{ include "baton.shards" $root }}
              replicas: {{ $root.Values.replicas }}
              nodes:
              {{- range until (int (include "baton.nodeCount" $root)) }}
                - {{ include "baton.host" (list $root "node" .) }}:6379
              {{- end }}
        command:
          - bash
          - -c
          - echo "$LAYOUT" > /tmp/layout.yaml; until baton cluster apply /tmp/layout.yaml "$@"; do sleep 5; done
          - apply
          - --yes
          - --controller={{ include "baton.controllers" $root }}
          - --token-file=/etc/baton/auth/token
          {{- range rest . }}
          - {{ . }}
          {{- end }}
          {{- include "baton.tlsOptions" $root | nindent 10 }}
        resources: {{ toJson $root.Values.apply.resources }}
{{- end }}

{{- $spec := include "baton.applyJob" (list .) }}
# Gives work to new pods. It is no hook, since `helm --wait` runs those only once the pods are
# ready, and they are ready only once they have work. A Job cannot be changed, so each has a new name.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "baton.name" . }}-apply-{{ print .Release.Revision $spec | sha256sum | trunc 8 }}
  labels: {{- include "baton.labels" (list . "apply") | nindent 4 }}
spec: {{- $spec | nindent 2 }}
---
{{- $set := print (include "baton.name" .) "-node" }}
{{- $running := (lookup "apps/v1" "StatefulSet" .Release.Namespace $set).spec | default dict }}
{{- $unknown := not (lookup "v1" "Service" .Release.Namespace $set) }}
{{- $shrinks := gt (int $running.replicas) (int (include "baton.nodeCount" .)) }}
# Takes the data off pods that are about to go, and keeps an earlier Job from giving them more. If it
# fails, Helm changes nothing. So an upgrade that is known to remove no pod goes without it, and can
# mend a release that does not run.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "baton.name" . }}-scale-in
  labels: {{- include "baton.labels" (list . "apply") | nindent 4 }}
  annotations:
    helm.sh/hook: {{ if or $shrinks $unknown }}pre-upgrade,{{ end }}pre-rollback
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec: {{- include "baton.applyJob" (list . "--if-removing") | nindent 2 }}
