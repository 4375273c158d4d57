package io.baton.cluster.move;

import io.baton.runtime.Clock;
import java.util.random.RandomGenerator;

/**
 * Decides when a job hands its slots over, and when it has tried for long enough. It only gives
 * orders: the source runs each handover alone, so a slow or dead driver cannot lengthen a hold.
 */
public final class MoveDriver {
  private static final int MAX_ROLLBACKS = 8;
  private static final long FIRST_BACKOFF_MILLIS = 20;
  private static final long MAX_BACKOFF_MILLIS = 2000;

  /** A job has this many node timeouts to catch up, not counting its wait for other handovers. */
  private static final int CATCH_UP_TIMEOUTS = 4;

  private static final long MAX_QUEUED_MILLIS = 3_600_000;

  /** The longest expected hold that the driver accepts at first. It grows at the rate below. */
  private static final long FIRST_BUDGET_MICROS = 500;

  private static final long BUDGET_MICROS_PER_MILLI = 10;

  private final Clock clock;
  private final RandomGenerator random;
  private final Orders orders;
  private boolean copied;
  private long copiedAtMillis;
  private long turnSinceMillis;
  private long retryAtMillis;
  private int rollbacks;

  /** What a driver can tell the source. */
  public interface Orders {
    /** SLOTREPLWAIT. If that rolls back, the driver is told. */
    void handOver();

    void abort(String reason);
  }

  /**
   * How far the target is behind a source that has sent every slot.
   *
   * @param drainMicros how long the target and its in-sync replicas would take to catch up
   * @param queued whether either shard is in another job's handover
   * @param waitReason anything else that forbids a handover, or empty
   */
  public record Gap(long drainMicros, boolean queued, String waitReason) {}

  /** The source's limits. */
  public record Limits(long maxHoldMillis, long nodeTimeoutMillis) {}

  public MoveDriver(Clock clock, RandomGenerator random, Orders orders) {
    this.clock = clock;
    this.random = random;
    this.orders = orders;
  }

  /** Takes the latest gap. Not to be called during a handover. */
  public void observe(Gap gap, Limits limits) {
    long now = clock.millis();
    if (!copied) {
      copied = true;
      copiedAtMillis = now;
      turnSinceMillis = now;
      retryAtMillis = now;
    }
    if (gap.queued) {
      turnSinceMillis = now;
      if (now - copiedAtMillis > MAX_QUEUED_MILLIS) {
        orders.abort("other handovers kept it waiting for an hour");
      }
    } else if (now >= retryAtMillis && gap.waitReason.isEmpty() && fits(gap, limits, now)) {
      orders.handOver();
    } else if (now - turnSinceMillis > CATCH_UP_TIMEOUTS * limits.nodeTimeoutMillis) {
      orders.abort(
          gap.waitReason.isEmpty()
              ? "the target never came close enough to fit slot-migration-max-hold"
              : gap.waitReason);
    }
  }

  /** The jitter keeps two jobs that got in each other's way from doing so again. */
  public void rolledBack(String reason, boolean targetBusy) {
    if (!targetBusy && ++rollbacks == MAX_ROLLBACKS) {
      orders.abort("the handover was rolled back " + rollbacks + " times: " + reason);
      return;
    }
    long backoff = Math.min(FIRST_BACKOFF_MILLIS << rollbacks, MAX_BACKOFF_MILLIS);
    retryAtMillis = clock.millis() + random.nextLong(backoff / 2, backoff);
    turnSinceMillis = retryAtMillis;
  }

  private boolean fits(Gap gap, Limits limits, long now) {
    long patient = FIRST_BUDGET_MICROS + (now - turnSinceMillis) * BUDGET_MICROS_PER_MILLI;
    return gap.drainMicros <= Math.min(patient, limits.maxHoldMillis * 1000 / 2);
  }
}
