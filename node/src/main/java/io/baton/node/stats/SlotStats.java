package io.baton.node.stats;

import io.baton.protocol.KeySlot;
import java.util.Arrays;

/** The time and traffic that clients' commands cost, by slot. */
public final class SlotStats {
  /** A slot's totals lie side by side, so that a command touches one cache line. */
  private static final int NANOS = 0;

  private static final int BYTES_IN = 1;
  private static final int BYTES_OUT = 2;
  private static final int FIELDS = 3;

  private static final int PENDING_COMMANDS = 64;

  private final long[] totals;

  /** Commands not yet in the totals. Added together, their cache misses overlap. */
  private final int[] pendingSlots = new int[PENDING_COMMANDS];

  private final long[] pending = new long[PENDING_COMMANDS * FIELDS];
  private int pendingCount;

  /** A standalone node has no slots, and counts nothing. */
  public SlotStats(boolean clustered) {
    this.totals = new long[clustered ? KeySlot.COUNT * FIELDS : 0];
  }

  /** Counts a command. One without keys has a negative slot, and counts for none. */
  public void ran(int slot, long nanos, int bytesIn, long bytesOut) {
    if (totals.length > 0 && slot >= 0) {
      pendingSlots[pendingCount] = slot;
      pending[pendingCount * FIELDS + NANOS] = nanos;
      pending[pendingCount * FIELDS + BYTES_IN] = bytesIn;
      pending[pendingCount * FIELDS + BYTES_OUT] = bytesOut;
      if (++pendingCount == PENDING_COMMANDS) {
        addPending();
      }
    }
  }

  public long cpuMicros(int slot) {
    return total(slot, NANOS) / 1000;
  }

  public long bytesIn(int slot) {
    return total(slot, BYTES_IN);
  }

  public long bytesOut(int slot) {
    return total(slot, BYTES_OUT);
  }

  public void reset() {
    pendingCount = 0;
    Arrays.fill(totals, 0);
  }

  private long total(int slot, int field) {
    addPending();
    return totals[slot * FIELDS + field];
  }

  private void addPending() {
    for (int i = 0; i < pendingCount; i++) {
      for (int field = 0; field < FIELDS; field++) {
        totals[pendingSlots[i] * FIELDS + field] += pending[i * FIELDS + field];
      }
    }
    pendingCount = 0;
  }
}
