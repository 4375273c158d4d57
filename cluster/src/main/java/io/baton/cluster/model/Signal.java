package io.baton.cluster.model;

import java.util.EnumSet;
import java.util.Set;

/**
 * What a header says about failover. Valkey has the first two, and never reads the others' byte.
 */
public enum Signal {
  /** From a primary: I hold my clients at this offset, for you to take over. */
  PAUSED(1 << 8),
  /** From a candidate: vote although my primary has not failed. */
  FORCED(1 << 9),
  /** From a primary: please begin a planned failover. */
  NOMINATED(1),
  /** From a replica: I have the shard's data, and would take over from a primary that lost it. */
  HAS_DATA(1 << 1),
  /** From a replica: I am an in-sync replica, and may stand in an election. */
  ELECTABLE(1 << 2),
  /** From a replica: I have been without my primary for too long to stand by myself. */
  STALE(1 << 3);

  private final int bit;

  Signal(int bit) {
    this.bit = bit;
  }

  /** The first two bytes of the header's message flags. */
  public static short encode(Set<Signal> signals) {
    int bits = 0;
    for (Signal signal : signals) {
      bits |= signal.bit;
    }
    return (short) bits;
  }

  public static Set<Signal> decode(int bits) {
    Set<Signal> signals = EnumSet.noneOf(Signal.class);
    for (Signal signal : values()) {
      if ((bits & signal.bit) != 0) {
        signals.add(signal);
      }
    }
    return signals;
  }
}
