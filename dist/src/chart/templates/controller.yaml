{{- $name := include "baton.name" . }}
{{- $controller := list . "controller" }}
{{- $tls := .Values.tls.existingSecret }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-controller
  labels: {{- include "baton.labels" $controller | nindent 4 }}
spec:
  serviceName: {{ $name }}-controller
  replicas: {{ .Values.controller.count }}
  # The members found their group together.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "baton.selector" $controller | nindent 6 }}
  template:
    metadata:
      labels: {{- include "baton.labels" $controller | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "baton.pod" $controller | nindent 6 }}
      containers:
        - name: controller
          {{- include "baton.container" . | nindent 10 }}
            - {name: data, mountPath: /data}
          command:
            - baton
            - controller
            - --bind=0.0.0.0
            - --dir=/data/controller
            - --peers={{ include "baton.controllers" . }}
            - --token-file=/etc/baton/auth/token
            - --password-file=/etc/baton/auth/password
            {{- if eq .Values.mode "group" }}
            - --sentinel-port=26379
            - --sentinel-password-file=/etc/baton/auth/password
            {{- end }}
            {{- if $tls }}
            {{- include "baton.tlsOptions" . | nindent 12 }}
            - --listen-tls
            # The probe has no certificate, and the token guards the API.
            - --tls-auth-clients=optional
            {{- end }}
          ports:
            - {name: api, containerPort: 7380}
          readinessProbe:
            httpGet: {path: /ready, port: api, scheme: {{ if $tls }}HTTPS{{ else }}HTTP{{ end }}}
            initialDelaySeconds: {{ .Values.dnsCacheSeconds }}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .Values.controller.resources }}
  {{- include "baton.claims" (list . .Values.controller.storage) | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-controller
  labels: {{- include "baton.labels" $controller | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "baton.selector" $controller | nindent 4 }}
  ports:
    - {name: api, port: 7380, targetPort: api}
    {{- if eq .Values.mode "group" }}
    - {name: sentinel, port: 26379}
    {{- end }}
---
{{ include "baton.budget" $controller }}
