package io.baton.store.memory;

import io.baton.store.bytes.ArrayBytes;

/** A reusable heap copy of one element of a collection. */
@Internal
public final class Item extends ArrayBytes {
  /** Room for any {@code long} in decimal. */
  private static final int MAX_DIGITS = 20;

  private byte[] buffer = new byte[MAX_DIGITS];

  public Item load(long address, int length) {
    if (length > buffer.length) {
      buffer = new byte[Math.max(length, 2 * buffer.length)];
    }
    Memory.read(address, buffer, 0, length);
    moveTo(buffer, 0, length);
    return this;
  }

  /** Becomes the decimal form of a number. */
  public Item set(long number) {
    int start = MAX_DIGITS;
    long rest = number;
    do {
      buffer[--start] = (byte) ('0' + Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
    if (number < 0) {
      buffer[--start] = '-';
    }
    moveTo(buffer, start, MAX_DIGITS - start);
    return this;
  }
}
