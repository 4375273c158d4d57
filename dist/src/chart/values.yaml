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
  # The next pod of a rollout hands over to this one, so its new address must have replaced the old
  # in every cache by then. Cluster DNS keeps one for up to 30 s.
  minReadySeconds: 35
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

# For all pods.
nodeSelector: {}
tolerations: []
podAnnotations: {}
priorityClassName: ""
