{{- $name := include "baton.name" . }}
{{- $node := list . "node" }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-node
  labels: {{- include "baton.labels" $node | nindent 4 }}
  annotations:
    baton/mode: {{ .Values.mode }}
    baton/tls: {{ ne .Values.tls.existingSecret "" | quote }}
spec:
  serviceName: {{ $name }}-node
  replicas: {{ include "baton.nodeCount" . }}
  # No node is ready before others run. A rollout still takes one pod at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "baton.selector" $node | nindent 6 }}
  # Nothing in it depends on the number of nodes, so scaling restarts none.
  template:
    metadata:
      labels: {{- include "baton.labels" $node | nindent 8 }}
      annotations: {{ merge (dict "baton/config" (include "baton.config" . | sha256sum)) .Values.podAnnotations | toJson }}
    spec:
      terminationGracePeriodSeconds: {{ .Values.nodes.terminationGracePeriodSeconds }}
      {{- include "baton.pod" $node | nindent 6 }}
        - name: config
          configMap: {name: {{ $name }}-node}
      containers:
        - name: node
          {{- include "baton.container" . | nindent 10 }}
            - {name: config, mountPath: /etc/baton/config, readOnly: true}
            - {name: data, mountPath: /data}
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: MACHINE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: ZONE
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['topology.kubernetes.io/zone']"}}
          # A primary hands over on SIGTERM, so there is no hook for that.
          command:
            - bash
            - -c
            - |
              host=$POD.{{ $name }}-node.{{ include "baton.domain" . }}
              {{- if eq .Values.mode "group" }}
              # An empty node follows another, so that it takes no write. A member's group file overrides this.
              other={{ include "baton.host" (list . "node" 0) }}
              [[ $POD != *-0 ]] || other={{ include "baton.host" (list . "node" 1) }}
              {{- end }}
              exec baton server /etc/baton/config/baton.conf --availability-zone "${ZONE:-$MACHINE}" \
              {{- if eq .Values.mode "group" }}
                --replica-announce-ip "$host" --replicaof "$other" 6379
              {{- else }}
                --cluster-announce-hostname "$host" --cluster-announce-ip "$POD_IP"
              {{- end }}
          ports:
            - {name: resp, containerPort: 6379}
            - {name: http, containerPort: 9121}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            # Not minReadySeconds, which budgets and the rollouts of parallel sets ignore.
            initialDelaySeconds: {{ .Values.dnsCacheSeconds }}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .Values.nodes.resources }}
  {{- include "baton.claims" (list . .Values.nodes.storage) | nindent 2 }}
---
# Gives each pod its name. Nodes must find each other in order to become ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-node
  labels: {{- include "baton.labels" $node | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "baton.selector" $node | nindent 4 }}
  ports:
    - {name: resp, port: 6379, targetPort: resp}
{{- if eq .Values.mode "cluster" }}
---
# Any node that is ready, as the seed of a cluster client.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-seed
  labels: {{- include "baton.labels" $node | nindent 4 }}
spec:
  selector: {{- include "baton.selector" $node | nindent 4 }}
  ports:
    - {name: resp, port: 6379, targetPort: resp}
{{- end }}
---
{{ include "baton.budget" $node }}
