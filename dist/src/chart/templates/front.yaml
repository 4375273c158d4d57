{{- if .Values.front.count }}
{{- $name := include "baton.name" . }}
{{- $front := list . "front" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-front
  labels: {{- include "baton.labels" $front | nindent 4 }}
spec:
  replicas: {{ .Values.front.count }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "baton.selector" $front | nindent 6 }}
  template:
    metadata:
      labels: {{- include "baton.labels" $front | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      # The hook's 5 s, and the proxy's 25 s of draining.
      terminationGracePeriodSeconds: 40
      {{- include "baton.pod" $front | nindent 6 }}
      containers:
        - name: {{ .Values.front.program }}
          {{- include "baton.container" . | nindent 10 }}
          command:
            - baton
            - {{ .Values.front.program }}
            - --bind=0.0.0.0
            - --port=6379
            - --http-port=9121
            - --password-file=/etc/baton/auth/password
            {{- if eq .Values.mode "cluster" }}
            - --seed={{ $name }}-seed.{{ include "baton.domain" . }}:6379,{{ include "baton.host" (list . "node" 0) }}:6379
            {{- else }}
            - --seed={{ include "baton.host" (list . "node" 0) }}:6379,{{ include "baton.host" (list . "node" 1) }}:6379
            {{- end }}
            {{- if eq .Values.front.program "proxy" }}
            - --announce-address={{ include "baton.address" . }}
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            {{- include "baton.tlsOptions" . | nindent 12 }}
            - --listen-tls
            - --tls-auth-clients={{ ternary "yes" "no" .Values.tls.authClients }}
            {{- end }}
          ports:
            - {name: resp, containerPort: 6379}
            - {name: http, containerPort: 9121}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Connections keep coming until every machine has taken the pod out of the Service.
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson .Values.front.resources }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "baton.labels" $front | nindent 4 }}
spec:
  selector: {{- include "baton.selector" $front | nindent 4 }}
  ports:
    - {name: resp, port: 6379, targetPort: resp}
---
{{ include "baton.budget" $front }}
{{- end }}
