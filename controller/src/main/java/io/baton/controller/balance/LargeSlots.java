package io.baton.controller.balance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Places the slots that are too large to travel as part of a range. Each stays where it is while it
 * fits beside its shard's larger ones, since small slots can make up the difference more exactly.
 */
final class LargeSlots {
  /**
   * A slot counts as large if it exceeds this fraction of a shard's share and is also far above the
   * typical slot.
   */
  private static final double LARGE_PART = 0.05;

  private static final double LARGE_TIMES_THE_MEAN = 2;

  /** How far beyond its share a shard may be filled with large slots. */
  private static final double SLACK = 0.02;

  private final SlotAssignment layout;
  private final double threshold;
  private final double[] shares;

  /** What is settled on each shard. */
  private final long[] anchored;

  LargeSlots(SlotAssignment layout) {
    this.layout = layout;
    double mean = layout.slots().mapToLong(layout::size).filter(s -> s > 0).average().orElse(0);
    this.threshold = Math.max(LARGE_PART * layout.smallestShare(), LARGE_TIMES_THE_MEAN * mean);
    this.shares = layout.attainableShares();
    this.anchored = new long[layout.shardCount()];
    Arrays.setAll(anchored, shard -> layout.gives(shard) ? 0 : layout.load(shard));
    keepThoseThatFit().forEach(this::place);
  }

  boolean contains(int slot) {
    return layout.size(slot) > threshold;
  }

  /** What each shard should end with, now that these slots are placed. */
  double[] shares() {
    return layout.shares(anchored);
  }

  /** Leaves in place the large slots that fit, and returns the others, largest first. */
  private List<Integer> keepThoseThatFit() {
    List<Integer> largestFirst =
        layout
            .slots()
            .filter(slot -> contains(slot) && layout.gives(layout.owner(slot)))
            .boxed()
            .sorted(Comparator.comparingLong(slot -> -layout.size(slot)))
            .toList();
    List<Integer> homeless = new ArrayList<>();
    for (int slot : largestFirst) {
      if (fits(slot, layout.owner(slot))) {
        anchored[layout.owner(slot)] += layout.size(slot);
      } else {
        homeless.add(slot);
      }
    }
    return homeless;
  }

  private boolean fits(int slot, int shard) {
    return anchored[shard] + layout.size(slot) <= shares[shard] * (1 + SLACK);
  }

  /** The emptiest shard in which it fits, or else the one that it overfills least. */
  private void place(int slot) {
    int best = layout.owner(slot);
    for (int shard = 0; shard < layout.shardCount(); shard++) {
      if (layout.mayMove(slot, shard) && (layout.isLeaving(best) || isBetter(slot, shard, best))) {
        best = shard;
      }
    }
    layout.move(slot, best);
    anchored[best] += layout.size(slot);
  }

  private boolean isBetter(int slot, int shard, int than) {
    if (fits(slot, shard) != fits(slot, than)) {
      return fits(slot, shard);
    }
    if (fits(slot, shard)) {
      return layout.load(shard) - shares[shard] < layout.load(than) - shares[than];
    }
    long size = layout.size(slot);
    return (anchored[shard] + size) / layout.weight(shard)
        < (anchored[than] + size) / layout.weight(than);
  }
}
