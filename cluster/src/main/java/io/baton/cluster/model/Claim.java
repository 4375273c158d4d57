package io.baton.cluster.model;

import io.baton.protocol.SlotSet;

/**
 * The slots that a node says it serves, and its config epoch. Where claims overlap, the higher
 * epoch wins.
 */
public record Claim(long epoch, SlotSet slots) {
  public static final Claim NONE = new Claim(0, SlotSet.EMPTY);

  public Claim {
    if (epoch < 0) {
      throw new IllegalArgumentException("not an epoch: " + epoch);
    }
  }
}
