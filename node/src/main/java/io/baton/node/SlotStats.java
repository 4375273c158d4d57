package io.baton.node;

import io.baton.protocol.KeySlot;
import io.baton.protocol.runtime.Clock;
import java.util.Arrays;

/**
 * The time and traffic that clients' commands cost, by slot. It reads the clock twice for a batch
 * of pipelined commands, not for each of them, and gives them equal shares of the batch's time.
 */
public final class SlotStats {
  /** A slot's totals lie side by side, so that a command touches one cache line. */
  private static final int NANOS = 0;

  private static final int BYTES_IN = 1;
  private static final int BYTES_OUT = 2;
  private static final int FIELDS = 3;

  /** Commands beyond these, as of a long transaction, leave their time to the others. */
  private static final int MAX_SHARES = 128;

  private final Clock clock;
  private final long[] totals;
  private final int[] batchSlots = new int[MAX_SHARES];
  private int shares;
  private long batchStartNanos;

  /** A standalone node has no slots, and counts nothing. */
  SlotStats(Clock clock, boolean clustered) {
    this.clock = clock;
    this.totals = new long[clustered ? KeySlot.COUNT * FIELDS : 0];
  }

  public void beginBatch() {
    if (totals.length > 0) {
      shares = 0;
      batchStartNanos = clock.nanos();
    }
  }

  /** Counts a command. One without keys has a negative slot, and its share goes to no slot. */
  public void ran(int slot, int bytesIn, long bytesOut) {
    if (totals.length == 0) {
      return;
    }
    if (shares < MAX_SHARES) {
      batchSlots[shares++] = slot;
    }
    if (slot >= 0) {
      totals[slot * FIELDS + BYTES_IN] += bytesIn;
      totals[slot * FIELDS + BYTES_OUT] += bytesOut;
    }
  }

  public void endBatch() {
    if (shares == 0) {
      return;
    }
    long shareNanos = (clock.nanos() - batchStartNanos) / shares;
    for (int i = 0; i < shares; i++) {
      if (batchSlots[i] >= 0) {
        totals[batchSlots[i] * FIELDS + NANOS] += shareNanos;
      }
    }
  }

  public long cpuMicros(int slot) {
    return totals[slot * FIELDS + NANOS] / 1000;
  }

  public long bytesIn(int slot) {
    return totals[slot * FIELDS + BYTES_IN];
  }

  public long bytesOut(int slot) {
    return totals[slot * FIELDS + BYTES_OUT];
  }

  public void reset() {
    Arrays.fill(totals, 0);
  }
}
