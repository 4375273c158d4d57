package io.baton.node.command.server;

import io.baton.node.call.Command;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Defragmentation;
import io.baton.node.stats.Stats;
import io.baton.protocol.command.CommandTable;
import io.baton.store.Defragmenter;
import io.baton.store.Keyspace;
import java.util.IntSummaryStatistics;

/** INFO's totals of the work on the data: expiry, eviction, defragmentation and checks. */
public record WorkInfo(
    Stats stats, Dataset dataset, Defragmentation defragmentation, CommandTable<Command> commands) {
  /** The share of expired keys is estimated from this many of each database. */
  private static final int SAMPLED_KEYS = 20;

  void stats(InfoText text) {
    Defragmenter.Totals defragmented = defragmentation.totals();
    text.addDecimal("expired_stale_perc", stalePercent())
        .add("expire_cycle_cpu_milliseconds", stats.expiryNanos() / 1_000_000)
        .add("total_eviction_exceeded_time", stats.totalOverLimitMillis())
        .add("current_eviction_exceeded_time", stats.overLimitMillis())
        .add("active_defrag_hits", defragmented.movedBlocks())
        .add("active_defrag_misses", defragmented.keptBlocks())
        .add("active_defrag_key_hits", defragmented.movedKeys())
        .add("active_defrag_key_misses", defragmented.keptKeys())
        .add("dump_payload_sanitizations", restores())
        .addZeros(
            "latest_fork_usec",
            "total_forks",
            "slave_expires_tracked_keys",
            "unexpected_error_replies",
            "reply_buffer_shrinks",
            "reply_buffer_expands");
  }

  /** Of the keys with a deadline, those that are past it and not yet deleted. */
  private double stalePercent() {
    var stale = new IntSummaryStatistics();
    for (Database database : dataset.databases()) {
      if (database.keyspace().sizeWithDeadline() > 0) {
        database
            .keyspace()
            .scan(
                0,
                SAMPLED_KEYS,
                entry -> {
                  if (entry.deadline() != Keyspace.NO_DEADLINE) {
                    stale.accept(database.isExpired(entry) ? 100 : 0);
                  }
                });
      }
    }
    return stale.getAverage();
  }

  /** Every payload is checked in full. */
  private long restores() {
    return commands.all().stream()
        .filter(command -> command.spec().name().startsWith("restore"))
        .mapToLong(command -> command.stats().calls())
        .sum();
  }
}
