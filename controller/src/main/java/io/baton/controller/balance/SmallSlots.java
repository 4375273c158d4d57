package io.baton.controller.balance;

import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Evens the shards out with runs of neighbouring slots. It first finds how much each shard gives
 * and takes, slot by slot from the fullest to the emptiest, and then deals those slots out in
 * order, so that a shard exchanges whole ranges with few others.
 */
final class SmallSlots {
  private static final double ROUNDING = 1e-6;

  private final SlotAssignment layout;
  private final double[] excess;
  private final long[] quotas;
  private final List<Surplus> surpluses = new ArrayList<>();
  private final Queue<Integer> emptiestFirst;

  SmallSlots(SlotAssignment layout, LargeSlots large, IntToLongFunction bytes) {
    this.layout = layout;
    this.quotas = new long[layout.shardCount()];
    this.excess = new double[layout.shardCount()];
    double[] shares = large.shares();
    Arrays.setAll(excess, shard -> layout.load(shard) - shares[shard]);
    this.emptiestFirst =
        new PriorityQueue<>(
            Comparator.<Integer>comparingDouble(shard -> excess[shard]).thenComparing(s -> s));
    for (int shard = 0; shard < excess.length; shard++) {
      if (layout.isLeaving(shard)
          || (layout.gives(shard) && excess[shard] > ROUNDING * shares[shard])) {
        SlotSet small = layout.originalSlots(shard).filter(slot -> !large.contains(slot));
        // Neighbours give from opposite ends, so that what they give is one range.
        boolean fromTheTop = surpluses.size() % 2 == 0;
        surpluses.add(new Surplus(layout, shard, small, fromTheTop, excess[shard], bytes));
      } else if (layout.takes(shard)) {
        emptiestFirst.add(shard);
      }
    }
    if (emptiestFirst.isEmpty()) {
      IntStream.range(0, excess.length).filter(layout::takes).forEach(emptiestFirst::add);
    }
  }

  void spread() {
    Queue<Surplus> fullestFirst =
        new PriorityQueue<>(
            Comparator.<Surplus>comparingDouble(surplus -> -excess[surplus.shard()])
                .thenComparingInt(Surplus::shard));
    fullestFirst.addAll(surpluses);
    while (!fullestFirst.isEmpty()) {
      Surplus giver = fullestFirst.remove();
      if (giveOne(giver)) {
        fullestFirst.add(giver);
      }
    }
    deal();
  }

  private boolean giveOne(Surplus giver) {
    int taker = emptiestFirst.element();
    long size = giver.nextSize();
    boolean helps = excess[taker] < 0 && size + ROUNDING < excess[giver.shard()] - excess[taker];
    if (size == 0 || !(helps || layout.isLeaving(giver.shard()))) {
      return false;
    }
    giver.giveNext();
    emptiestFirst.remove();
    excess[giver.shard()] -= size;
    excess[taker] += size;
    quotas[taker] += size;
    emptiestFirst.add(taker);
    return true;
  }

  /**
   * Assigns each slot to the receiving shard whose quota covers the slot's midpoint, so that
   * rounding errors do not add up.
   */
  private void deal() {
    Iterator<Integer> takers =
        IntStream.range(0, quotas.length).filter(shard -> quotas[shard] > 0).iterator();
    int taker = takers.hasNext() ? takers.next() : emptiestFirst.element();
    long owed = quotas[taker];
    for (Surplus giver : surpluses) {
      for (int slot : giver.given()) {
        while (2 * owed < layout.size(slot) && takers.hasNext()) {
          taker = takers.next();
          owed += quotas[taker];
        }
        owed -= layout.size(slot);
        layout.move(slot, taker);
      }
    }
  }
}
