package io.baton.node.command.server;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.migrate.Transfers;
import io.baton.node.pubsub.PubSub;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.tracking.Tracking;
import io.baton.store.Keyspace;
import java.util.Locale;
import java.util.stream.LongStream;

/** INFO's sections on the node's totals and keys. */
public final class ActivityInfo {
  /** The average time to live is estimated from this many keys. */
  private static final int SAMPLED_KEYS = 100;

  private final Dataset dataset;
  private final Stats stats;
  private final Transfers transfers;
  private final PubSub pubSub;
  private final Tracking tracking;

  public ActivityInfo(
      Dataset dataset, Stats stats, Transfers transfers, PubSub pubSub, Tracking tracking) {

    this.dataset = dataset;
    this.stats = stats;
    this.transfers = transfers;
    this.pubSub = pubSub;
    this.tracking = tracking;
  }

  void stats(InfoText text) {
    for (Stats.Counter counter : Stats.Counter.values()) {
      text.add(counter.name().toLowerCase(Locale.ROOT), stats.get(counter));
    }
    text.add("migrate_cached_sockets", transfers.idleLinks());

    text.add(
            "instantaneous_ops_per_sec",
            Math.round(stats.perSecond(Counter.TOTAL_COMMANDS_PROCESSED)))
        .addDecimal(
            "instantaneous_input_kbps", stats.perSecond(Counter.TOTAL_NET_INPUT_BYTES) / 1024)
        .addDecimal(
            "instantaneous_output_kbps", stats.perSecond(Counter.TOTAL_NET_OUTPUT_BYTES) / 1024)
        .add("pubsub_channels", pubSub.topics(Kind.CHANNEL).size())
        .add("pubsub_patterns", pubSub.topics(Kind.PATTERN).size())
        .add("pubsubshard_channels", pubSub.topics(Kind.SHARD_CHANNEL).size())
        .add("tracking_total_keys", tracking.keyCount())
        .add("tracking_total_items", tracking.readerCount())
        .add("tracking_total_prefixes", tracking.prefixCount());
  }

  void keyspace(InfoText text) {
    for (Database database : dataset.databases()) {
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
    long now = dataset.expiry().now();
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
