# Alerts for Prometheus. Scrape each node's http-port, the controller, proxies and gateways in jobs
# whose names begin with "baton". A critical alert means that commands fail now.
groups:
  - name: baton
    rules:
      - alert: BatonProcessDown
        expr: up{job=~"baton.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: BatonClusterDown
        expr: baton_cluster_up == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} sees slots that nobody serves."}

      - alert: BatonNoPrimary
        expr: baton_controller_shard_up == 0 and on (job, instance) baton_controller_leader == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "A shard or group has no primary that answers."}

      - alert: BatonWritesRefused
        expr: baton_writes_refused == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} lacks the memory, disk or replicas to write."}

      - alert: BatonFrontDown
        expr: baton_proxy_up == 0 or baton_gateway_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach its nodes."}

      - alert: BatonFailover
        expr: increase(baton_failovers_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has replaced its primary. See baton cluster events."}

      - alert: BatonReplicaOutOfStep
        expr: baton_replication_link_up == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not follow its primary."}

      - alert: BatonNoInSyncReplica
        expr: baton_sync_replicas == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "The writes of {{ $labels.instance }} are on no other node."}

      - alert: BatonControllerWithoutLeader
        expr: max by (job) (baton_controller_leader) == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The controller runs no jobs, and fails no group over."}

      # A cache that evicts is meant to be full.
      - alert: BatonMemoryNearlyFull
        expr: >-
          baton_memory_used_bytes / (baton_memory_limit_bytes > 0) > 0.9
          unless increase(baton_evicted_keys_total[1h]) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} uses over 90% of its maxmemory."}

      - alert: BatonPersistenceFailing
        expr: baton_persistence_failing == 1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot write its files."}

      - alert: BatonCollectingGarbage
        expr: sum without (collector) (rate(baton_collection_seconds_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} spends over 5% of its time collecting garbage."}

      - alert: BatonCertificateExpiring
        expr: baton_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.use }} certificate of {{ $labels.instance }} expires within 14 days."}
