# For promtool. In each case n1 has the fault, and the healthy process beside it must raise nothing.
rule_files: [../chart/monitoring/prometheus-rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{instance="n1", job="baton"}', values: 0x20}
      - {series: 'up{instance="n2", job="baton-other"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonProcessDown
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "n1 does not answer."}

  - interval: 1m
    input_series:
      - {series: 'baton_cluster_up{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_cluster_up{instance="n2", job="baton-other"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonClusterDown
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: critical}
            exp_annotations: {summary: "n1 sees slots that nobody serves."}

  - interval: 1m
    input_series:
      - {series: 'baton_controller_shard_up{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_controller_shard_up{instance="n2", job="baton-other"}', values: 1x20}
      - {series: 'baton_controller_leader{instance="n1", job="baton"}', values: 1x20}
      - {series: 'baton_controller_leader{instance="n2", job="baton-other"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonNoPrimary
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: critical}
            exp_annotations: {summary: "A shard or group has no primary that answers."}

  - interval: 1m
    input_series:
      - {series: 'baton_writes_refused{instance="n1", job="baton"}', values: 1x20}
      - {series: 'baton_writes_refused{instance="n2", job="baton-other"}', values: 0x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonWritesRefused
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: critical}
            exp_annotations: {summary: "n1 lacks the memory, disk or replicas to write."}

  - interval: 1m
    input_series:
      - {series: 'baton_gateway_up{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_gateway_up{instance="n2", job="baton-other"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonFrontDown
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: critical}
            exp_annotations: {summary: "n1 cannot reach its nodes."}

  - interval: 1m
    input_series:
      - {series: 'baton_failovers_total{instance="n1", job="baton"}', values: 0x15 1x4}
      - {series: 'baton_failovers_total{instance="n2", job="baton-other"}', values: 3x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonFailover
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "n1 has replaced its primary. See baton cluster events."}

  - interval: 1m
    input_series:
      - {series: 'baton_replication_link_up{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_replication_link_up{instance="n2", job="baton-other"}', values: 1x17 0x2}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonReplicaOutOfStep
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "n1 does not follow its primary."}

  - interval: 1m
    input_series:
      - {series: 'baton_sync_replicas{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_sync_replicas{instance="n2", job="baton-other"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonNoInSyncReplica
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "The writes of n1 are on no other node."}

  - interval: 1m
    input_series:
      - {series: 'baton_controller_leader{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_controller_leader{instance="n2", job="baton-other"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonControllerWithoutLeader
        exp_alerts:
          - exp_labels: {job: baton, severity: warning}
            exp_annotations: {summary: "The controller runs no jobs, and fails no group over."}

  - interval: 1m
    input_series:
      - {series: 'baton_memory_used_bytes{instance="n1", job="baton"}', values: 95x20}
      - {series: 'baton_memory_used_bytes{instance="n2", job="baton-other"}', values: 95x20}
      - {series: 'baton_memory_limit_bytes{instance="n1", job="baton"}', values: 100x20}
      - {series: 'baton_memory_limit_bytes{instance="n2", job="baton-other"}', values: 100x20}
      - {series: 'baton_evicted_keys_total{instance="n1", job="baton"}', values: 0x20}
      - {series: 'baton_evicted_keys_total{instance="n2", job="baton-other"}', values: 0+5x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonMemoryNearlyFull
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "n1 uses over 90% of its maxmemory."}

  - interval: 1m
    input_series:
      - {series: 'baton_persistence_failing{instance="n1", job="baton"}', values: 1x20}
      - {series: 'baton_persistence_failing{instance="n2", job="baton-other"}', values: 0x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonPersistenceFailing
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "n1 cannot write its files."}

  - interval: 1m
    input_series:
      - {series: 'baton_collection_seconds_total{instance="n1", job="baton"}', values: 0+6x20}
      - {series: 'baton_collection_seconds_total{instance="n2", job="baton-other"}', values: 0+1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonCollectingGarbage
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning}
            exp_annotations: {summary: "n1 spends over 5% of its time collecting garbage."}

  - interval: 1m
    input_series:
      - {series: 'baton_certificate_expiry_timestamp_seconds{instance="n1", job="baton", use="server"}', values: 90000x20}
      - {series: 'baton_certificate_expiry_timestamp_seconds{instance="n2", job="baton-other", use="server"}', values: 9000000x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: BatonCertificateExpiring
        exp_alerts:
          - exp_labels: {instance: n1, job: baton, severity: warning, use: server}
            exp_annotations: {summary: "The server certificate of n1 expires within 14 days."}
