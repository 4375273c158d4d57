# `cluster` shards the keys. `group` is one standalone primary with its replicas. It cannot be changed later.
mode: cluster

# `helm upgrade` may change both. A group has one shard, whatever this says.
shards: 3
# For each shard. With 0, a rollout is an outage.
replicas: 1

image:
  repository: localhost/baton
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Further directives for every node. They override the chart's.
config: ""

auth:
  # A Secret with the keys `password` and `token`, and optionally `users.conf` with `user` lines.
  # Without one, the chart makes a password and a token, and keeps them.
  existingSecret: ""

tls:
  # A Secret with the keys `tls.crt`, `tls.key` and `ca.crt`. It turns TLS on for every link.
  existingSecret: ""
  # Whether clients need a certificate too.
  authClients: false

nodes:
  # Baton sizes itself from the memory limit.
  resources:
    requests: {cpu: "1", memory: 1Gi}
    limits: {memory: 1Gi}
  storage: 4Gi
  # To hand over, and to save.
  terminationGracePeriodSeconds: 300

controller:
  # It cannot be changed later.
  count: 3
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 512Mi}
  storage: 1Gi

# What answers at the release's address.
front:
  # `proxy` or, for a group, `gateway`.
  program: proxy
  # With 0, clients need a cluster client or Sentinel's protocol.
  count: 2
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 512Mi}

# The Jobs that run `baton cluster apply`.
apply:
  timeoutSeconds: 3600
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 256Mi}

monitoring:
  # A PodMonitor and alert rules, for the Prometheus Operator.
  prometheus: false
  # A ConfigMap with the dashboard, for Grafana's sidecar.
  grafana: false
  # The labels by which those find them.
  labels: {}

# For all volumes. The cluster's default, if empty.
storageClassName: ""
clusterDomain: cluster.local
# How long a pod's name may still lead to its old address. A node or controller is not ready before
# that, since the next pod to stop may hand over to it. Cluster DNS usually keeps one for 30 s.
dnsCacheSeconds: 35

# For all pods.
nodeSelector: {}
tolerations: []
podAnnotations: {}
priorityClassName: ""
