package io.baton.node.config;

import static io.baton.node.config.Syntax.require;

import java.util.List;
import java.util.Locale;

/**
 * The directives of Redis and Valkey that Baton lacks. A configuration file may have them, unless
 * passing over one would lose data, expose it, or shut its clients out.
 */
final class ForeignDirectives {
  /** Tuning of machinery that Baton does not have. A star stands for any ending. */
  private static final List<String> HARMLESS =
      List.of(
          """
          active-defrag-cycle-* active-defrag-max-scan-fields
          active-defrag-threshold-upper active-expire-effort
          activerehashing always-show-logo aof-disable-auto-gc aof-load-corrupt-tail-max-size
          aof-rewrite-cpulist aof-rewrite-incremental-fsync aof-timestamp-enabled
          aof-use-rdb-preamble aof_rewrite_cpulist array-* bgsave-cpulist bgsave_cpulist
          bio-cpulist bio_cpulist cluster-allow-pubsubshard-when-down
          cluster-blacklist-ttl
          cluster-compatibility-sample-ratio cluster-config-save-behavior
          cluster-link-sendbuf-limit cluster-message-gossip-perc cluster-ping-interval
          cluster-slot-migration-* cluster-slot-stats-enabled commandlog-large-*
          commandlog-reply-larger-than commandlog-request-larger-than crash-log-enabled
          crash-memcheck-enabled daemonize debug-context disable-thp
          dual-channel-replication-enabled dynamic-hz enable-debug-assert enable-debug-command
          enable-module-command enable-protected-configs events-per-io-thread
          extended-redis-compatibility gopher-enabled hash-seed hide-user-data-from-log hz
          ignore-warnings io-threads-* jemalloc-bg-thread key-load-delay
          key-memory-histograms latency-monitor-threshold lazyexpire-nested-arbitrary-keys
          lazyfree-lazy-* list-compress-depth list-max-ziplist-entries list-max-ziplist-value
          loading-process-events-interval-bytes locale-collate log-format log-timestamp-format
          lookahead lua-enable-* lua-replicate-commands max-new-connections-per-cycle
          max-new-tls-connections-per-cycle maxmemory-eviction-tenacity
          min-io-threads-* min-string-size-* mptcp no-appendfsync-on-rewrite oom-score-adj
          oom-score-adj-values prefetch-batch-max-size proc-title-template
          propagation-error-behavior rdb-del-sync-files rdb-key-save-delay
          rdb-save-incremental-fsync rdb-version-check rdbchecksum rdbcompression rdma-bind
          rdma-completion-vector rdma-rx-size repl-backlog-ttl repl-disable-tcp-nodelay
          repl-diskless-sync repl-diskless-sync-max-replicas repl-mptcp
          repl-rdb-channel replica-announced replica-full-sync-buffer-limit
          replica-ignore-disk-write-errors replica-ignore-maxmemory replica-lazy-flush
          sanitize-dump-payload server-cpulist server_cpulist set-proc-title shutdown-timeout
          slave-ignore-maxmemory slave-lazy-flush slot-migration-max-failover-repl-bytes
          slowlog-entry-max-* stream-idmp-* supervised syslog-* tcp-backlog tcp-keepalive
          tls-dh-params-file tls-prefer-server-ciphers tls-session-*
          unixsocketgroup unixsocketperm use-exit-on-panic vset-* watchdog-period
          """
              .strip()
              .split("\\s+", -1));

  /** Directives that may stand only with arguments that turn them off. */
  private record Risk(String names, String harmless, String refusal) {}

  private static final List<Risk> RISKS =
      List.of(
          new Risk("rename-command", "", "Baton cannot rename or hide commands"),
          new Risk("tls-auth-clients-user", "off", "Baton takes no user from a certificate"),
          new Risk("tls-auto-reload-interval", "0", "Baton reads certificates anew on CONFIG SET"),
          new Risk("unixsocket rdma-port", "0?", "Baton listens only on TCP"),
          new Risk("bind-source-addr socket-mark-id", "0?", "Baton leaves routing to the system"),
          new Risk("import-mode", "no", "Baton stops expiry only for CLIENT IMPORT-SOURCE"),
          new Risk("loadmodule", "", "Baton has no modules"),
          new Risk("sentinel", "", "Baton is no sentinel; its controller watches over groups"),
          new Risk(
              "replica-serve-stale-data slave-serve-stale-data",
              "yes",
              "a Baton replica serves its data even while its link is down"),
          new Risk("shutdown-on-sigint", "default", "Baton takes SIGINT as it takes SIGTERM"));

  private ForeignDirectives() {}

  /**
   * Whether a line is one to pass over.
   *
   * @throws ConfigException if that would be dangerous
   */
  static boolean passesOver(String name, List<String> arguments) {
    for (Risk risk : RISKS) {
      if (List.of(risk.names.split(" ", -1)).contains(name)) {
        String value = String.join(" ", arguments).toLowerCase(Locale.ROOT);
        require(value.matches(risk.harmless), risk.refusal + ", and will not ignore this");
        return true;
      }
    }
    return HARMLESS.stream()
        .anyMatch(
            known ->
                known.endsWith("*")
                    ? name.startsWith(known.substring(0, known.length() - 1))
                    : name.equals(known));
  }
}
