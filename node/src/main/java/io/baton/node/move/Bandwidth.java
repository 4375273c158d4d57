package io.baton.node.move;

import static io.baton.node.config.Directives.SLOT_MIGRATION_MAX_BANDWIDTH;

import io.baton.node.config.Settings;
import io.baton.protocol.runtime.Clock;

/** Spaces out the copying of all of a node's exports, to keep to slot-migration-max-bandwidth. */
final class Bandwidth {
  /** Unused time is saved up for this long, so that late timers do not lower the rate. */
  private static final double BURST_SECONDS = 0.02;

  private final Settings settings;
  private final Clock clock;
  private double owedBytes;
  private long settledNanos;

  Bandwidth(Settings settings, Clock clock) {
    this.settings = settings;
    this.clock = clock;
    this.settledNanos = clock.nanos();
  }

  /** How long to wait before sending more. */
  long delayMillis() {
    long rate = settings.get(SLOT_MIGRATION_MAX_BANDWIDTH);
    long now = clock.nanos();
    double paidBytes = (now - settledNanos) / 1e9 * rate;
    settledNanos = now;
    owedBytes = rate == 0 ? 0 : Math.max(owedBytes - paidBytes, -BURST_SECONDS * rate);
    return owedBytes <= 0 ? 0 : (long) Math.ceil(owedBytes * 1000 / rate);
  }

  void spend(int bytes) {
    owedBytes += bytes;
  }
}
