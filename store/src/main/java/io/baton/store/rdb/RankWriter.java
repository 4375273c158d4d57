package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import java.util.function.ObjLongConsumer;

/** Writes the elements of a list or a sorted set in the order of their ranks. */
final class RankWriter implements CollectionFormat.Writer {
  private final long size;
  private final ObjLongConsumer<ByteSink> element;
  private long rank;

  RankWriter(long size, ObjLongConsumer<ByteSink> element) {
    this.size = size;
    this.element = element;
  }

  /** The same, after the number of elements. */
  CollectionFormat.Writer counted() {
    return (out, budgetBytes) -> {
      if (rank == 0) {
        Rdb.putLength(out, size);
      }
      return step(out, budgetBytes);
    };
  }

  @Override
  public boolean step(ByteSink out, int budgetBytes) {
    long end = out.totalBytes() + Math.max(budgetBytes, 1);
    while (rank < size && out.totalBytes() < end) {
      element.accept(out, rank++);
    }
    return rank == size;
  }
}
