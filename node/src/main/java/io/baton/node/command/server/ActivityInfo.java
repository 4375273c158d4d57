package io.baton.node.command.server;

import io.baton.node.Node;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.client.Connection;
import io.baton.node.data.Database;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.node.routing.Pause;
import io.baton.node.snapshot.Saver;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.tracking.Tracking;
import io.baton.store.Keyspace;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** INFO's sections on the node's clients, saves, totals and keys. */
final class ActivityInfo {
  /** The average time to live is estimated from this many keys. */
  private static final int SAMPLED_KEYS = 100;

  private final Node node;

  ActivityInfo(Node node) {
    this.node = node;
  }

  void clients(InfoText text) {
    List<Connection> connections = node.connections().all();
    text.add("connected_clients", connections.stream().filter(c -> c.stream() == null).count())
        .add("maxclients", node.connections().capacity())
        .add("blocked_clients", connections.stream().filter(Connection::isWaiting).count())
        .add("tracking_clients", node.connections().tracking().clientCount())
        .add("pubsub_clients", connections.stream().filter(Connection::isSubscriber).count())
        .add("watching_clients", node.connections().watches().clientCount())
        .add("total_watched_keys", node.connections().watches().keyCount())
        .add("total_blocking_keys", node.connections().blocking().keyCount())
        .add(
            "total_blocking_keys_on_nokey",
            node.connections().blocking().keyCountAwaitingRemoval());
    Pause pause = node.connections().pause();
    String paused = pause.stopsEverything() ? "all" : "write";
    text.add("paused_reason", pause.isOn() ? "client_pause" : "none")
        .add("paused_actions", pause.isOn() ? paused : "none")
        .add("paused_timeout_milliseconds", pause.millisLeft());
  }

  void persistence(InfoText text) {
    Saver saver = node.saver();
    text.add("loading", node.isLoading())
        .add("rdb_changes_since_last_save", saver.unsavedChanges())
        .add("rdb_bgsave_in_progress", saver.isSaving())
        .add("rdb_last_save_time", saver.lastSaveSeconds())
        .add("rdb_last_bgsave_status", saver.lastSaveFailed() ? "err" : "ok")
        .add("rdb_saves", saver.saves());
    AppendOnlyFile file = node.appendOnlyFile();
    AppendOnlyFile.Figures figures = file.figures();
    text.add("aof_enabled", file.isEnabled())
        .add("aof_rewrite_in_progress", file.isRewriting())
        .add("aof_rewrite_scheduled", false)
        .add("aof_last_bgrewrite_status", figures.rewriteFailures() > 0 ? "err" : "ok")
        .add("aof_rewrites", figures.rewrites())
        .add("aof_rewrites_consecutive_failures", figures.rewriteFailures())
        .add("aof_last_write_status", file.obstacle() == null ? "ok" : "err");
    if (file.isEnabled()) {
      text.add("aof_current_size", figures.bytes())
          .add("aof_base_size", figures.baseBytes())
          .add("aof_buffer_length", figures.unwrittenBytes());
    }
  }

  void stats(InfoText text) {
    for (Stats.Counter counter : Stats.Counter.values()) {
      text.add(counter.name().toLowerCase(Locale.ROOT), node.stats().get(counter));
    }
    text.add("migrate_cached_sockets", node.transfers().idleLinks());
    Stats stats = node.stats();
    Tracking tracking = node.connections().tracking();
    text.add(
            "instantaneous_ops_per_sec",
            Math.round(stats.perSecond(Counter.TOTAL_COMMANDS_PROCESSED)))
        .addDecimal(
            "instantaneous_input_kbps", stats.perSecond(Counter.TOTAL_NET_INPUT_BYTES) / 1024)
        .addDecimal(
            "instantaneous_output_kbps", stats.perSecond(Counter.TOTAL_NET_OUTPUT_BYTES) / 1024)
        .add("pubsub_channels", node.pubSub().topics(Kind.CHANNEL).size())
        .add("pubsub_patterns", node.pubSub().topics(Kind.PATTERN).size())
        .add("pubsubshard_channels", node.pubSub().topics(Kind.SHARD_CHANNEL).size())
        .add("tracking_total_keys", tracking.keyCount())
        .add("tracking_total_items", tracking.readerCount())
        .add("tracking_total_prefixes", tracking.prefixCount());
  }

  void keyspace(InfoText text) {
    for (Database database : node.dataset().databases()) {
      Keyspace keys = database.keyspace();
      if (keys.size() > 0) {
        text.add(
            "db" + database.index(),
            "keys=%s,expires=%s,avg_ttl=%s"
                .formatted(keys.size(), keys.sizeWithDeadline(), averageTtlMillis(keys)));
      }
    }
  }

  /** Zero if no key in the sample has time left. */
  private long averageTtlMillis(Keyspace keys) {
    long now = node.dataset().expiry().now();
    LongStream.Builder deadlines = LongStream.builder();
    keys.scan(0, SAMPLED_KEYS, entry -> deadlines.add(entry.deadline()));
    return (long)
        deadlines
            .build()
            .filter(at -> at > now)
            .asDoubleStream()
            .map(at -> at - now)
            .average()
            .orElse(0);
  }
}
