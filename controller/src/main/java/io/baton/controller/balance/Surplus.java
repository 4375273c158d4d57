package io.baton.controller.balance;

import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * The order in which a shard gives slots away: its shortest ranges first, each from one end. If
 * another stretch of that order has far fewer bytes for the same size, it begins there instead.
 */
final class Surplus {
  /**
   * Starting in the middle of a range splits it, so that is done only if it saves at least this
   * much.
   */
  private static final double WORTH_A_SPLIT = 0.9;

  private final SlotAssignment layout;
  private final int shard;
  private final List<Integer> order = new ArrayList<>();
  private int given;

  Surplus(
      SlotAssignment layout,
      int shard,
      SlotSet movable,
      boolean fromTheTop,
      double amount,
      IntToLongFunction bytes) {
    this.layout = layout;
    this.shard = shard;
    List<SlotSet.Range> ranges = new ArrayList<>(layout.originalSlots(shard).ranges());
    ranges.sort(Comparator.comparingInt(range -> range.last() - range.first()));
    for (SlotSet.Range range : ranges) {
      List<Integer> slots =
          IntStream.rangeClosed(range.first(), range.last())
              .filter(movable::contains)
              .boxed()
              .toList();
      order.addAll(fromTheTop ? slots.reversed() : slots);
    }
    Collections.rotate(order, -cheapestStart(amount, bytes));
  }

  int shard() {
    return shard;
  }

  /** The size of the next slot that has any, or 0 if there is none. */
  long nextSize() {
    int next = nextOccupied();
    return next == order.size() ? 0 : layout.size(order.get(next));
  }

  /** Gives that slot, and the empty ones before it. */
  void giveNext() {
    given = nextOccupied() + 1;
  }

  /** The slots given, in order of their numbers. A shard that leaves gives the empty ones too. */
  List<Integer> given() {
    return order.stream().limit(layout.isLeaving(shard) ? order.size() : given).sorted().toList();
  }

  private int nextOccupied() {
    int next = given;
    while (next < order.size() && layout.size(order.get(next)) == 0) {
      next++;
    }
    return next;
  }

  private int cheapestStart(double amount, IntToLongFunction bytes) {
    int count = order.size();
    int best = 0;
    double bestCost = 0;
    long size = 0;
    long cost = 0;
    for (int start = 0, end = 0; start < count; start++) {
      for (; end == start || (size < amount && end < start + count); end++) {
        size += layout.size(order.get(end % count));
        cost += bytes.applyAsLong(order.get(end % count));
      }
      if (start == 0) {
        bestCost = WORTH_A_SPLIT * cost;
      } else if (cost < bestCost) {
        best = start;
        bestCost = cost;
      }
      size -= layout.size(order.get(start));
      cost -= bytes.applyAsLong(order.get(start));
    }
    return best;
  }
}
