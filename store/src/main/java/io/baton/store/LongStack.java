package io.baton.store;

import java.util.Arrays;

/** A growable stack of unboxed numbers. */
final class LongStack {
  private long[] items = new long[8];
  private int size;

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  long get(int index) {
    return items[index];
  }

  void set(int index, long item) {
    items[index] = item;
  }

  void push(long item) {
    if (size == items.length) {
      items = Arrays.copyOf(items, 2 * size);
    }
    items[size++] = item;
  }

  long pop() {
    return items[--size];
  }

  void clear() {
    size = 0;
  }
}
