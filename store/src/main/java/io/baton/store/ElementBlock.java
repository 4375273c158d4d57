package io.baton.store;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;
import io.baton.store.memory.NativeBytes;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import org.jspecify.annotations.Nullable;

/**
 * The layout of the block that holds a field of a large hash, or a member of a large set or sorted
 * set. It never changes once written, and has no birth epoch: {@link Bucket#INHERITED} stands in
 * for that.
 *
 * <pre>
 * varint   the name's length, above two flags
 *          the name
 * 8 bytes  deadline, if there is one
 * varint   the value's length, unless it is empty
 *          the value, or if that {@link #isLong} the address of a {@link PagedString}'s root
 * </pre>
 */
@Internal
public final class ElementBlock {
  private static final int HAS_DEADLINE = 1;
  private static final int HAS_VALUE = 2;
  private static final int FLAG_BITS = 2;

  // A varint has 7 bits in each byte, lowest first, and marks every byte but its last.
  private static final int VARINT_BITS = 7;
  private static final int MORE = 1 << VARINT_BITS;

  private ElementBlock() {}

  static boolean isLong(int valueLength) {
    return valueLength > EntryBlock.MAX_INLINE_VALUE;
  }

  /** A long value must be a {@link PagedString}, which the block then points at. */
  public static long create(Store store, ArrayBytes name, Bytes value, long deadline) {
    int valueLength = value.length();
    boolean expires = deadline != NO_DEADLINE;
    long header =
        (long) name.length() << FLAG_BITS
            | (expires ? HAS_DEADLINE : 0)
            | (valueLength > 0 ? HAS_VALUE : 0);
    int size =
        varintBytes(header)
            + name.length()
            + (expires ? Long.BYTES : 0)
            + (valueLength > 0 ? varintBytes(valueLength) + storedBytes(valueLength) : 0);
    long block = store.allocator().allocate(size);
    long at = putVarint(block, header);
    Memory.write(at, name, 0, name.length());
    at += name.length();
    if (expires) {
      Memory.putLong(at, deadline);
      at += Long.BYTES;
    }
    if (isLong(valueLength)) {
      Memory.putLong(putVarint(at, valueLength), ((PagedString) value).root());
    } else if (valueLength > 0) {
      Memory.write(putVarint(at, valueLength), value, 0, valueLength);
    }
    return block;
  }

  static long copy(Store store, long block) {
    int size = size(block);
    long copy = store.allocator().allocate(size);
    Memory.copy(block, copy, size);
    PagedString value = longValue(store, block);
    if (value != null) {
      try {
        setLongValue(copy, value.copy().root());
      } catch (StoreFullException e) {
        free(store, copy);
        throw e;
      }
    }
    return copy;
  }

  /** Frees an element that no view sees, and its long value. */
  static void freeWithValue(Store store, long block, Budget budget) {
    PagedString value = longValue(store, block);
    if (value != null) {
      value.freeInSteps(budget);
    }
    free(store, block);
  }

  public static void free(Store store, long block) {
    store.allocator().free(block, size(block));
  }

  static int allocatedBytes(long block) {
    return SizeClasses.round(size(block));
  }

  static long nameAddress(long block) {
    return block + varintBytes(varint(block));
  }

  static int nameLength(long block) {
    return (int) (varint(block) >>> FLAG_BITS);
  }

  static boolean hasName(long block, ArrayBytes name) {
    return nameLength(block) == name.length() && Memory.matches(nameAddress(block), name);
  }

  public static Item name(long block, Item target) {
    return target.load(nameAddress(block), nameLength(block));
  }

  public static int compareName(long block, ArrayBytes name) {
    return Memory.compare(nameAddress(block), nameLength(block), name);
  }

  /** A value of 8 bytes, in a block without a deadline. */
  public static long word(long block) {
    return Memory.getLong(nameEnd(block) + varintBytes(Long.BYTES));
  }

  static boolean hasDeadline(long block) {
    return (Memory.getByte(block) & HAS_DEADLINE) != 0;
  }

  public static long deadline(long block) {
    return hasDeadline(block) ? Memory.getLong(nameEnd(block)) : NO_DEADLINE;
  }

  /** The value, for which it may use the window. */
  public static Bytes value(Store store, long block, NativeBytes window) {
    long start = valueStart(block);
    int length = valueLength(block, start);
    long at = start + varintBytes(length);
    return isLong(length) ? PagedString.at(store, Memory.getLong(at)) : window.moveTo(at, length);
  }

  /** Null unless the value {@link #isLong}. */
  static @Nullable PagedString longValue(Store store, long block) {
    return isLong(valueLength(block, valueStart(block)))
        ? PagedString.at(store, Memory.getLong(block + size(block) - Long.BYTES))
        : null;
  }

  /** Only for a block that no view sees. */
  static void setLongValue(long block, long root) {
    Memory.putLong(block + size(block) - Long.BYTES, root);
  }

  static long bytesWithValue(Store store, long block) {
    PagedString value = longValue(store, block);
    return allocatedBytes(block) + (value == null ? 0 : value.bytes());
  }

  private static int storedBytes(int valueLength) {
    return isLong(valueLength) ? Long.BYTES : valueLength;
  }

  private static int size(long block) {
    long start = valueStart(block);
    int length = valueLength(block, start);
    return (int) (start - block) + (length > 0 ? varintBytes(length) + storedBytes(length) : 0);
  }

  private static long nameEnd(long block) {
    long header = varint(block);
    return block + varintBytes(header) + (header >>> FLAG_BITS);
  }

  private static long valueStart(long block) {
    return nameEnd(block) + (hasDeadline(block) ? Long.BYTES : 0);
  }

  private static int valueLength(long block, long valueStart) {
    return (Memory.getByte(block) & HAS_VALUE) == 0 ? 0 : (int) varint(valueStart);
  }

  private static long varint(long address) {
    long value = 0;
    for (int i = 0; ; i++) {
      byte next = Memory.getByte(address + i);
      value |= (long) (next & (MORE - 1)) << (VARINT_BITS * i);
      if (next >= 0) {
        return value;
      }
    }
  }

  /** Returns the address after it. */
  private static long putVarint(long address, long value) {
    long at = address;
    long rest = value;
    for (; rest >= MORE; rest >>>= VARINT_BITS) {
      Memory.putByte(at++, (byte) (rest | MORE));
    }
    Memory.putByte(at, (byte) rest);
    return at + 1;
  }

  private static int varintBytes(long value) {
    return value < MORE
        ? 1
        : Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(value), VARINT_BITS);
  }
}
