package io.baton.store.scratch;

import io.baton.store.Store;
import io.baton.store.bytes.Slice;
import java.util.SplittableRandom;

/** Pairs of a key and a value, to be sorted in place by key. */
public final class PairSorter implements AutoCloseable {
  private static final int INSERTION_SORT_SIZE = 12;

  /** Orders the values of equal keys. It must find no two of them equal. */
  @FunctionalInterface
  public interface TieBreak {
    int compare(long firstValue, long secondValue);
  }

  private final ScratchLongs numbers;
  private final TieBreak tieBreak;

  /** Seeded with the store's secret, so that no input can be made to meet only bad pivots. */
  private final SplittableRandom pivots;

  public PairSorter(Store store, TieBreak tieBreak) {
    this.numbers = new ScratchLongs(store);
    this.tieBreak = tieBreak;
    this.pivots = new SplittableRandom(store.hashOf(Slice.EMPTY));
  }

  /** A key that sorts as the number does. The two zeros are one number. */
  public static long keyOf(double number) {
    long bits = Double.doubleToLongBits(number + 0.0);
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  public long size() {
    return numbers.size() / 2;
  }

  public void add(long key, long value) {
    numbers.add(key);
    numbers.add(value);
  }

  public long valueAt(long index) {
    return numbers.get(2 * index + 1);
  }

  /** Puts in the indexes {@code [from, to)} what a full sort would. It needs no memory. */
  public void sort(long from, long to) {
    sort(0, size(), from, to);
  }

  @Override
  public void close() {
    numbers.close();
  }

  /** Quicksort, which leaves alone a part that holds no wanted index. */
  private void sort(long start, long end, long from, long to) {
    while (start < to && end > from) {
      if (end - start <= INSERTION_SORT_SIZE) {
        insertionSort(start, end);
        return;
      }
      long middle = partition(start, end);
      // Only the smaller part takes stack.
      if (middle - start < end - middle) {
        sort(start, middle, from, to);
        start = middle + 1;
      } else {
        sort(middle + 1, end, from, to);
        end = middle;
      }
    }
  }

  /** Returns where the pivot has ended up, with only lesser pairs before it. */
  private long partition(long start, long end) {
    swap(start, pivots.nextLong(start, end));
    long key = keyAt(start);
    long value = valueAt(start);
    long low = start + 1;
    long high = end - 1;
    while (true) {
      while (low <= high && isBefore(low, key, value)) {
        low++;
      }
      while (low < high && !isBefore(high, key, value)) {
        high--;
      }
      if (low >= high) {
        swap(start, low - 1);
        return low - 1;
      }
      swap(low++, high--);
    }
  }

  private void insertionSort(long start, long end) {
    for (long next = start + 1; next < end; next++) {
      long key = keyAt(next);
      long value = valueAt(next);
      long at = next;
      for (; at > start && !isBefore(at - 1, key, value); at--) {
        put(at, keyAt(at - 1), valueAt(at - 1));
      }
      put(at, key, value);
    }
  }

  private boolean isBefore(long index, long key, long value) {
    long own = keyAt(index);
    return own != key ? own < key : tieBreak.compare(valueAt(index), value) < 0;
  }

  private long keyAt(long index) {
    return numbers.get(2 * index);
  }

  private void swap(long first, long second) {
    long key = keyAt(first);
    long value = valueAt(first);
    put(first, keyAt(second), valueAt(second));
    put(second, key, value);
  }

  private void put(long index, long key, long value) {
    numbers.set(2 * index, key);
    numbers.set(2 * index + 1, value);
  }
}
