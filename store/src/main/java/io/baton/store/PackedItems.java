package io.baton.store;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Integers;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;

/**
 * Items on their way into a {@link Packed} sequence, already in its encoding. Each string has just
 * one encoding, so items are equal if their bytes are.
 *
 * <pre>
 * 00-7f  a string of that length
 * 80-bf  a string whose length is the low 6 bits and the next byte
 * c0-f7  a number from 0 to 55
 * f8-ff  a number in the next 1 to 8 bytes, little-endian
 * </pre>
 *
 * <p>A short string never has the two-byte length, so {@code 80 08} is free to start a reference:
 * an address in 8 bytes, which only a tree's leaves hold.
 */
@Internal
public final class PackedItems {
  static final int LONG_STRING = 0x80;
  static final int SMALL_INTEGER = 0xc0;
  static final int INTEGER = 0xf8;

  private static final int MAX_STRING_BYTES = (1 << 14) - 1;

  private final ByteSink encoded = new ByteSink();
  private final Slice view = new Slice();
  private int count;
  private boolean tooLong;

  public PackedItems clear() {
    encoded.clear();
    count = 0;
    tooLong = false;
    return this;
  }

  /** A string that no sequence can hold is not copied, and makes {@link Packed#fits} say no. */
  public PackedItems add(ArrayBytes string) {
    long number = Integers.parse(string);
    if (number != Integers.NONE) {
      return add(number);
    }
    int length = string.length();
    if (length > MAX_STRING_BYTES || encoded.size() > OpenValue.MAX_PACKED_BYTES) {
      tooLong = true;
      return this;
    }
    if (length >= LONG_STRING) {
      encoded.putByte(LONG_STRING | length >>> Byte.SIZE);
    }
    encoded.putByte(length);
    encoded.put(string, 0, length);
    count++;
    return this;
  }

  public PackedItems add(long number) {
    if (number == Integers.NONE) {
      return add(new Item().set(number));
    }
    if (number >= 0 && number < INTEGER - SMALL_INTEGER) {
      encoded.putByte(SMALL_INTEGER + (int) number);
    } else {
      int width = Integers.width(number);
      encoded.putByte(INTEGER + width - 1);
      encoded.putLittleEndian(number, width);
    }
    count++;
    return this;
  }

  /** Adds a string of a tag, which must be no digit or sign, and a number in its fewest bytes. */
  public PackedItems addTagged(int tag, long number) {
    int width = Integers.width(number);
    encoded.putByte(1 + width);
    encoded.putByte(tag);
    encoded.putLittleEndian(number, width);
    count++;
    return this;
  }

  public PackedItems addReference(long address) {
    encoded.putByte(LONG_STRING);
    encoded.putByte(Long.BYTES);
    encoded.putLittleEndian(address, Long.BYTES);
    count++;
    return this;
  }

  public int count() {
    return count;
  }

  /** The size that every item has, or else 0. */
  public int itemBytes() {
    int size = encoded.size() / count;
    for (int at = 0; at < encoded.size(); at += size) {
      if (Packed.sizeOf(encoded.array()[at], encoded.array()[Math.min(at + 1, encoded.size() - 1)])
          != size) {
        return 0;
      }
    }
    return size * count == encoded.size() ? size : 0;
  }

  boolean isTooLong() {
    return tooLong;
  }

  public Slice encoded() {
    return view.set(encoded.array(), 0, encoded.size());
  }
}
