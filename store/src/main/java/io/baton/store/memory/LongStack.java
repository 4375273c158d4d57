package io.baton.store.memory;

import java.util.Arrays;

/** A growable stack of unboxed numbers. */
@Internal
public final class LongStack {
  private long[] items = new long[8];
  private int size;

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public long get(int index) {
    return items[index];
  }

  public void set(int index, long item) {
    items[index] = item;
  }

  public void push(long item) {
    if (size == items.length) {
      items = Arrays.copyOf(items, 2 * size);
    }
    items[size++] = item;
  }

  public long pop() {
    return items[--size];
  }

  public void clear() {
    size = 0;
  }
}
