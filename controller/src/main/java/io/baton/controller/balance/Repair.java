package io.baton.controller.balance;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Brings in the shards that coarse slots have left far from their shares, by moving or swapping
 * single slots. That splits ranges, so it stops as soon as a shard is close enough.
 */
final class Repair {
  private static final double CLOSE_ENOUGH = 0.04;
  private static final double MIN_GAIN = 0.001;

  /** Bounds the search, in changes considered. */
  private static final long MAX_TRIALS = 10_000_000;

  private static final int NO_SLOT = -1;

  /** A slot that goes to another shard, and perhaps one that comes back for it. */
  private record Change(int slot, int to, int inReturn, double deviation) {}

  private final SlotAssignment layout;
  private final double[] shares;
  private final int[] occupied;
  private final int[] coarse;
  private long trials;

  Repair(SlotAssignment layout, double[] shares) {
    this.layout = layout;
    this.shares = shares;
    this.occupied = layout.slots().filter(slot -> layout.size(slot) > 0).toArray();
    double fine = CLOSE_ENOUGH / 2 * layout.smallestShare();
    this.coarse = Arrays.stream(occupied).filter(slot -> layout.size(slot) > fine).toArray();
  }

  void run() {
    for (boolean changed = true; changed; ) {
      changed = false;
      for (int shard : worstFirst()) {
        while (trials < MAX_TRIALS && deviation(shard, 0) > CLOSE_ENOUGH && improve(shard)) {
          changed = true;
        }
      }
    }
  }

  private List<Integer> worstFirst() {
    return takers().sorted(Comparator.comparingDouble(shard -> -deviation(shard, 0))).toList();
  }

  private Stream<Integer> takers() {
    return IntStream.range(0, shares.length).filter(s -> layout.takes(s) && shares[s] > 0).boxed();
  }

  private boolean improve(int shard) {
    Change none = new Change(NO_SLOT, shard, NO_SLOT, deviation(shard, 0) - MIN_GAIN);
    Change best = bestMove(shard, none);
    if (best.slot == NO_SLOT) {
      best = bestSwap(shard, none);
    }
    if (best.inReturn != NO_SLOT) {
      layout.move(best.inReturn, layout.owner(best.slot));
    }
    if (best.slot != NO_SLOT) {
      layout.move(best.slot, best.to);
    }
    return best.slot != NO_SLOT;
  }

  private Change bestMove(int shard, Change none) {
    boolean tooFull = layout.load(shard) > shares[shard];
    int emptiest =
        takers().min(Comparator.comparingDouble(s -> layout.load(s) / shares[s])).orElseThrow();
    Change best = none;
    for (int slot : occupied) {
      if (tooFull == (layout.owner(slot) == shard)) {
        best = better(best, slot, tooFull ? emptiest : shard, NO_SLOT);
      }
    }
    trials += occupied.length;
    return best;
  }

  private Change bestSwap(int shard, Change none) {
    Change best = none;
    for (int own : coarse) {
      if (layout.owner(own) == shard) {
        for (int other : coarse) {
          best = better(best, own, layout.owner(other), other);
        }
        trials += coarse.length;
      }
    }
    return best;
  }

  private Change better(Change best, int slot, int to, int inReturn) {
    int from = layout.owner(slot);
    boolean swap = inReturn != NO_SLOT;
    long amount = layout.size(slot) - (swap ? layout.size(inReturn) : 0);
    double deviation = Math.max(deviation(from, -amount), deviation(to, amount));
    return deviation < best.deviation
            && from != to
            && layout.mayMove(slot, to)
            && (!swap || layout.mayMove(inReturn, from))
        ? new Change(slot, to, inReturn, deviation)
        : best;
  }

  private double deviation(int shard, long change) {
    return Math.abs((layout.load(shard) + change) / shares[shard] - 1);
  }
}
