package io.baton.node.config;

import static io.baton.node.config.Directive.Access.IMMUTABLE;
import static io.baton.node.config.Directive.Access.MUTABLE;
import static io.baton.node.config.Syntax.atLeast;
import static io.baton.node.config.Syntax.bytes;
import static io.baton.node.config.Syntax.count;
import static io.baton.node.config.Syntax.integer;
import static io.baton.node.config.Syntax.text;
import static io.baton.node.config.Syntax.yesOrNo;

import java.util.List;

/**
 * The directives of Valkey and Redis that tune machinery which Baton lacks. They are checked, kept
 * and shown like any other, and nothing reads them.
 */
final class InertDirectives {
  private static final int MAX = Integer.MAX_VALUE;
  private static final Syntax<Long> SIZE = bytes(0, Long.MAX_VALUE);

  private final List<Directive<?>> all;

  private InertDirectives(List<Directive<?>> all) {
    this.all = all;
  }

  /** Appends them to the other directives, and returns those that it added. */
  static List<Directive<?>> addTo(List<Directive<?>> all) {
    int first = all.size();
    var inert = new InertDirectives(all);
    inert.backgroundWork();
    inert.forks();
    inert.files();
    inert.replicationAndCluster();
    inert.network();
    inert.typesAndScripts();
    inert.debugging();
    return List.copyOf(all.subList(first, all.size()));
  }

  private void backgroundWork() {
    live("hz", integer(0, MAX).map(hz -> Math.clamp(hz, 1, 500)), 10);
    live("dynamic-hz", yesOrNo(), true);
    live("activerehashing", yesOrNo(), true);
    live("active-expire-effort", integer(1, 10), 1);
    live("maxmemory-eviction-tenacity", integer(0, 100), 10);
    live("active-defrag-cycle-min", integer(1, 99), 1);
    live("active-defrag-cycle-max", integer(1, 99), 25);
    live("active-defrag-cycle-us", integer(0, 100_000), 500);
    live("active-defrag-max-scan-fields", atLeast(1), 1000L);
    live("active-defrag-threshold-upper", integer(0, 1000), 100);
    live("jemalloc-bg-thread", yesOrNo(), true);
    live("lazyfree-lazy-eviction", yesOrNo(), true);
    live("lazyfree-lazy-expire", yesOrNo(), true);
    live("lazyfree-lazy-server-del", yesOrNo(), true);
    live("lazyfree-lazy-user-del", yesOrNo(), true);
    live("lazyfree-lazy-user-flush", yesOrNo(), true);
    live("replica-lazy-flush slave-lazy-flush", yesOrNo(), true);
    live("lazyexpire-nested-arbitrary-keys", yesOrNo(), true);
    live("loading-process-events-interval-bytes", bytes(1024, MAX), 2L << 20);
  }

  private void forks() {
    fixed("disable-thp", yesOrNo(), true);
    fixed("bgsave-cpulist bgsave_cpulist", text(), "");
    fixed("aof-rewrite-cpulist aof_rewrite_cpulist", text(), "");
    live("aof-rewrite-incremental-fsync", yesOrNo(), true);
    live("rdb-save-incremental-fsync", yesOrNo(), true);
    live("no-appendfsync-on-rewrite", yesOrNo(), false);
  }

  private void files() {
    live("rdbcompression", yesOrNo(), true);
    fixed("rdbchecksum", yesOrNo(), true);
    live("sanitize-dump-payload", Syntax.choice("no", "yes", "clients"), "no");
    live("aof-use-rdb-preamble", yesOrNo(), true);
    live("rdb-del-sync-files", yesOrNo(), false);
    live("rdb-version-check", Syntax.choice("strict", "relaxed"), "strict");
    live("aof-load-corrupt-tail-max-size", count(), 0L);
  }

  private void replicationAndCluster() {
    live("dual-channel-replication-enabled", yesOrNo(), false);
    live("repl-rdb-channel", yesOrNo(), true);
    live("replica-full-sync-buffer-limit", SIZE, 0L);
    live(
        "propagation-error-behavior",
        Syntax.choice("ignore", "panic", "panic-on-replicas"),
        "ignore");
    live("replica-ignore-disk-write-errors", yesOrNo(), false);
    live("cluster-config-save-behavior", Syntax.choice("sync", "best-effort"), "sync");
    live("slot-migration-max-failover-repl-bytes", Syntax.bytesOrNone(), 0L);
    live("cluster-slot-migration-handoff-max-lag-bytes", SIZE, 1L << 20);
    live("cluster-slot-migration-write-pause-timeout", count(), 10_000L);
    live("cluster-slot-migration-sync-buffer-drain-timeout", count(), 60_000L);
    live("cluster-compatibility-sample-ratio", integer(0, 100), 0);
  }

  private void network() {
    live("io-threads-do-reads", yesOrNo(), false);
    live("io-threads-always-active", yesOrNo(), false);
    live("events-per-io-thread", integer(0, MAX), 2);
    live("min-io-threads-avoid-copy-reply", integer(0, MAX), 7);
    live("min-string-size-avoid-copy-reply", bytes(0, MAX), 16_384L);
    live("min-string-size-avoid-copy-reply-threaded", bytes(0, MAX), 65_536L);
    live("prefetch-batch-max-size", integer(0, 128), 16);
    live("lookahead", integer(1, MAX), 16);
    live("max-new-connections-per-cycle", integer(1, 1000), 10);
    live("max-new-tls-connections-per-cycle", integer(1, 1000), 1);
    live("tls-dh-params-file", text(), "");
    fixed("mptcp", yesOrNo(), false);
    fixed("repl-mptcp", yesOrNo(), false);
    live("gopher-enabled", yesOrNo(), false);
    live("rdma-port", integer(0, Syntaxes.MAX_PORT).only(0, "Baton has no RDMA"), 0);
    live("rdma-bind", Syntaxes.addresses(), List.of());
    fixed("rdma-completion-vector", integer(-1, 1024), -1);
    fixed("rdma-rx-size", SIZE, 1L << 20);
  }

  private void typesAndScripts() {
    live("list-compress-depth", integer(0, MAX), 0);
    live("list-max-ziplist-entries", count(), 512L);
    live("list-max-ziplist-value", SIZE, 64L);
    live("array-slice-size", integer(256, 65_536), 4096);
    live("array-sparse-kmax", integer(0, 256), 10);
    live("array-sparse-kmin", integer(0, 256), 5);
    live("vset-force-single-threaded-execution", yesOrNo(), false);
    live("key-memory-histograms", yesOrNo(), false);
    live("locale-collate", text(), "");
    live("lua-replicate-commands", yesOrNo(), true);
    live("lua-enable-insecure-api lua-enable-deprecated-api", yesOrNo(), false);
    fixed("enable-module-command", Syntax.choice("no", "yes", "local"), "no");
  }

  private void debugging() {
    fixed("always-show-logo", yesOrNo(), false);
    live("ignore-warnings", text(), "");
    live("hide-user-data-from-log", yesOrNo(), true);
    live("crash-log-enabled", yesOrNo(), true);
    live("crash-memcheck-enabled", yesOrNo(), true);
    live("use-exit-on-panic", yesOrNo(), false);
    live("watchdog-period", integer(0, MAX), 0);
    fixed("enable-debug-command", Syntax.choice("no", "yes", "local"), "no");
    fixed("enable-debug-assert", yesOrNo(), false);
    live("debug-context", text(), "");
    live("key-load-delay", integer(Integer.MIN_VALUE, MAX), 0);
    live("rdb-key-save-delay", integer(Integer.MIN_VALUE, MAX), 0);
    live("aof-disable-auto-gc", yesOrNo(), false);
    live("cluster-ping-interval", count(), 0L);
    live("cluster-message-gossip-perc", integer(1, 100), 10);
  }

  private <T> void live(String names, Syntax<T> syntax, T defaultValue) {
    var _ = Directive.addTo(all, names, MUTABLE, syntax, defaultValue);
  }

  private <T> void fixed(String names, Syntax<T> syntax, T defaultValue) {
    var _ = Directive.addTo(all, names, IMMUTABLE, syntax, defaultValue);
  }
}
