package io.baton.cluster.model;

import io.baton.protocol.SlotSet;

/** The slots that a node says it serves, with the epoch that ranks its word against others'. */
public record Claim(long epoch, SlotSet slots) {
  public static final Claim NONE = new Claim(0, SlotSet.EMPTY);

  public Claim {
    if (epoch < 0) {
      throw new IllegalArgumentException("not an epoch: " + epoch);
    }
  }
}
