package io.baton.store.sortedset;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Item;
import org.jspecify.annotations.Nullable;

/** One way of storing a sorted set, as its readers see it. */
sealed interface SortedForm permits LargeSortedSet, PackedSortedSet {
  long size();

  /** The score, or {@link SortedSetValue#NO_SCORE}. */
  double scoreOf(ArrayBytes member);

  double scoreAt(long rank);

  ArrayBytes memberAt(long rank, Item buffer);

  /**
   * Counts the elements that come before a place in the order.
   *
   * @param score {@link SortedSetValue#NO_SCORE} to compare members only
   * @param member null to compare scores only
   * @param orEqual whether elements at that very place count too
   */
  long countBefore(double score, @Nullable ArrayBytes member, boolean orEqual);
}
