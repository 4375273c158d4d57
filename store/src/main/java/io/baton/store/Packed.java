package io.baton.store;

import static io.baton.store.PackedItems.INTEGER;
import static io.baton.store.PackedItems.LONG_STRING;
import static io.baton.store.PackedItems.SMALL_INTEGER;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Integers;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;

/**
 * A small collection as a sequence of byte strings in its key's block: a 2-byte count, then {@link
 * PackedItems}. An item is named by its position in bytes, which an edit before it changes. Items
 * have no back links; {@link #positions} serves for walking backwards.
 *
 * <p>An absent key reads as an empty sequence, and the first edit creates it.
 */
@Internal
public final class Packed {
  /** The position of the first item. */
  public static final int FIRST = Short.BYTES;

  public static final int NOT_FOUND = -1;

  /**
   * A value whose first two bytes say more than this is no sequence, but {@code PackedIntegers}.
   */
  public static final int MAX_COUNT = 0x7fff;

  private final OpenValue<?> value;

  Packed(OpenValue<?> value) {
    this.value = value;
  }

  /** Whether the packed value at this address is a set of integers, and not a sequence. */
  public static boolean isIntegerSet(long address) {
    return Memory.getUnsignedShort(address) > MAX_COUNT;
  }

  public int count() {
    return value.exists() ? Memory.getUnsignedShort(value.address()) : 0;
  }

  /** The position after the last item, which is also the size in bytes. */
  public int end() {
    return Math.max(value.length(), FIRST);
  }

  public int next(int at) {
    return at + sizeAt(value.address() + at);
  }

  public int skip(int from, int items) {
    long base = value.address();
    int at = from;
    for (int i = 0; i < items; i++) {
      at += sizeAt(base + at);
    }
    return at;
  }

  /** The position of every {@code stride}th item, starting with the first. */
  public int[] positions(int stride) {
    int[] positions = new int[count() / stride];
    int at = FIRST;
    for (int i = 0; i < positions.length; i++) {
      positions[i] = at;
      at = skip(at, stride);
    }
    return positions;
  }

  /** The item as a number, or {@link Integers#NONE} if it is any other string. */
  long integer(int at) {
    return integerAt(value.address() + at);
  }

  public static long integerAt(long item) {
    int first = Memory.getByte(item) & 0xff;
    if (first < INTEGER) {
      return first < SMALL_INTEGER ? Integers.NONE : first - SMALL_INTEGER;
    }
    return Memory.getSigned(item + 1, first - INTEGER + 1);
  }

  /** The address that an item refers to, or NULL if it is a string or a number. */
  public static long referenceAt(long item) {
    return Memory.getByte(item) == (byte) LONG_STRING && Memory.getByte(item + 1) == Long.BYTES
        ? Memory.getLong(item + 2)
        : Memory.NULL;
  }

  public static void setReferenceAt(long item, long address) {
    Memory.putLong(item + 2, address);
  }

  /** Copies the item, and returns {@code target}. */
  public Item read(int at, Item target) {
    return readAt(value.address() + at, target);
  }

  /** Like {@link #read}, for an item at any address. */
  public static Item readAt(long item, Item target) {
    int first = Memory.getByte(item) & 0xff;
    if (first >= SMALL_INTEGER) {
      return target.set(integerAt(item));
    }
    int header = first < LONG_STRING ? 1 : 2;
    return target.load(item + header, sizeAt(item) - header);
  }

  /**
   * Looks at every {@code stride}th item from a position on. It uses up {@link #items}.
   *
   * @return the position of the first that equals {@code wanted}, or {@link #NOT_FOUND}
   */
  public int find(int from, int stride, ArrayBytes wanted) {
    PackedItems needle = items().add(wanted);
    if (needle.isTooLong()) {
      return NOT_FOUND;
    }
    Slice encoded = needle.encoded();
    int last = encoded.length() - 1;
    byte firstByte = encoded.array()[0];
    byte lastByte = encoded.array()[last];
    long base = value.address();
    long end = base + end();
    for (long item = base + from; item + last < end; ) {
      // Names often share a prefix, so their last byte tells them apart soonest.
      if (Memory.getByte(item) == firstByte
          && Memory.getByte(item + last) == lastByte
          && Memory.matches(item, encoded)) {
        return (int) (item - base);
      }
      for (int i = 0; i < stride && item < end; i++) {
        item += sizeAt(item);
      }
    }
    return NOT_FOUND;
  }

  /** The store's one buffer for items that are about to be inserted, emptied. */
  public PackedItems items() {
    return value.store().packedItems().clear();
  }

  /** Whether the format has room for these items too, whatever the thresholds say. */
  public boolean fits(PackedItems items) {
    return fit(items, count(), end());
  }

  /** Whether these items could be a whole sequence. */
  public static boolean fitAlone(PackedItems items) {
    return fit(items, 0, FIRST);
  }

  private static boolean fit(PackedItems items, int count, int bytes) {
    return !items.isTooLong()
        && count + items.count() <= MAX_COUNT
        && bytes + items.encoded().length() <= OpenValue.MAX_PACKED_BYTES;
  }

  public void insert(int at, PackedItems items) {
    replace(at, 0, items);
  }

  public void remove(int at, int count) {
    replace(at, count, items());
  }

  /** Puts items that {@link #fits fit} in the place of {@code count} others. */
  public void replace(int at, int count, PackedItems items) {
    if (!fits(items) && items.count() > 0) {
      throw new IllegalArgumentException("the items do not fit in a packed value");
    }
    int newCount = count() - count + items.count();
    Slice encoded = items.encoded();
    if (value.exists()) {
      value.reshape(at, skip(at, count) - at, encoded.length());
    } else {
      value.reshape(0, 0, FIRST + encoded.length());
    }
    Memory.putShort(value.address(), newCount);
    Memory.write(value.address() + at, encoded, 0, encoded.length());
  }

  /** Puts items that {@link #fitAlone} in the place of the whole value, however it is packed. */
  public void replaceAll(PackedItems items) {
    Slice encoded = items.encoded();
    value.reshape(0, value.length(), FIRST + encoded.length());
    Memory.putShort(value.address(), items.count());
    Memory.write(value.address() + FIRST, encoded, 0, encoded.length());
  }

  public static int sizeAt(long item) {
    byte first = Memory.getByte(item);
    return first >= 0
        ? 1 + first
        : sizeOf(first, isLongString(first) ? Memory.getByte(item + 1) : 0);
  }

  /** The size of an item that begins with these bytes. Only a long string's second one counts. */
  static int sizeOf(byte firstByte, byte second) {
    int first = firstByte & 0xff;
    if (first < LONG_STRING) {
      return 1 + first;
    }
    if (isLongString(firstByte)) {
      return 2 + ((first - LONG_STRING) << Byte.SIZE | (second & 0xff));
    }
    return first < INTEGER ? 1 : 2 + first - INTEGER;
  }

  private static boolean isLongString(byte first) {
    return first < (byte) SMALL_INTEGER;
  }
}
