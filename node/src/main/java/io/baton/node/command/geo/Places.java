package io.baton.node.command.geo;

import io.baton.store.Store;
import io.baton.store.scratch.PairSorter;
import io.baton.store.scratch.ScratchLongs;
import java.util.function.LongConsumer;

/** The members that a search has found, by their ranks in the sorted set. */
final class Places implements AutoCloseable {
  /** In the order of finding. */
  private final ScratchLongs ranks;

  /** Each weight with its index among the ranks, so that equal ones stay in that order. */
  private final PairSorter order;

  private long size;

  Places(Store store) {
    ranks = new ScratchLongs(store);
    order = new PairSorter(store, Long::compare);
  }

  long size() {
    return size;
  }

  void add(long rank, double weight) {
    ranks.add(rank);
    order.add(PairSorter.keyOf(weight), size++);
  }

  /** Sorts by weight, and drops all but so many. */
  void keepFirst(long count) {
    size = Math.min(size, count);
    order.sort(0, size);
  }

  void forEach(LongConsumer visitor) {
    for (long index = 0; index < size; index++) {
      visitor.accept(ranks.get(order.valueAt(index)));
    }
  }

  @Override
  public void close() {
    order.close();
    ranks.close();
  }
}
