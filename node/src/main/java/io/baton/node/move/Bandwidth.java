package io.baton.node.move;

import static io.baton.node.config.Directives.SLOT_MIGRATION_MAX_BANDWIDTH;

import io.baton.node.config.Settings;
import io.baton.runtime.Clock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Spaces out the copying of all of a node's exports, to keep to slot-migration-max-bandwidth. */
final class Bandwidth {
  /** Unused time is saved up for this long, so that late timers do not lower the rate. */
  private static final double BURST_SECONDS = 0.02;

  private final LongSupplier bytesPerSecond;
  private final Clock clock;
  private final @Nullable Bandwidth shared;
  private double owedBytes;
  private long settledNanos;

  Bandwidth(Settings settings, Clock clock) {
    this(() -> settings.get(SLOT_MIGRATION_MAX_BANDWIDTH), clock, null);
  }

  private Bandwidth(LongSupplier bytesPerSecond, Clock clock, @Nullable Bandwidth shared) {
    this.bytesPerSecond = bytesPerSecond;
    this.shared = shared;
    this.clock = clock;
    this.settledNanos = clock.nanos();
  }

  /** One job's part of this bandwidth, with a limit of its own unless that is 0. */
  Bandwidth limitedTo(long rate) {
    return new Bandwidth(() -> rate, clock, this);
  }

  /** How long to wait before sending more. */
  long delayMillis() {
    long rate = bytesPerSecond.getAsLong();
    long now = clock.nanos();
    double paidBytes = (now - settledNanos) / 1e9 * rate;
    settledNanos = now;
    owedBytes = rate == 0 ? 0 : Math.max(owedBytes - paidBytes, -BURST_SECONDS * rate);
    long ownMillis = owedBytes <= 0 ? 0 : (long) Math.ceil(owedBytes * 1000 / rate);
    return shared == null ? ownMillis : Math.max(ownMillis, shared.delayMillis());
  }

  void spend(int bytes) {
    owedBytes += bytes;
    if (shared != null) {
      shared.spend(bytes);
    }
  }
}
