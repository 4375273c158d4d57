package io.baton.node;

import io.baton.protocol.KeySlot;
import java.util.Arrays;

/** The time and traffic that clients' commands cost, by slot. */
public final class SlotStats {
  /** A slot's totals lie side by side, so that a command touches one cache line. */
  private static final int NANOS = 0;

  private static final int BYTES_IN = 1;
  private static final int BYTES_OUT = 2;
  private static final int FIELDS = 3;

  private final long[] totals;

  /** A standalone node has no slots, and counts nothing. */
  SlotStats(boolean clustered) {
    this.totals = new long[clustered ? KeySlot.COUNT * FIELDS : 0];
  }

  /** Counts a command. One without keys has a negative slot, and counts for none. */
  public void ran(int slot, long nanos, int bytesIn, long bytesOut) {
    if (totals.length > 0 && slot >= 0) {
      totals[slot * FIELDS + NANOS] += nanos;
      totals[slot * FIELDS + BYTES_IN] += bytesIn;
      totals[slot * FIELDS + BYTES_OUT] += bytesOut;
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
