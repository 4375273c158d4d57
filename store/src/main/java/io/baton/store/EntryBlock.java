package io.baton.store;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;

/**
 * The layout of the block that holds a key.
 *
 * <pre>
 * 8 bytes  birth epoch (40 bits), value length (16), key length (8; 255 means "see below")
 * 4 bytes  usage (24 bits, for eviction), flags (4), type (4)
 * 8 bytes  deadline, if there is one
 * 4 bytes  key length, if it is 255 or more
 *          the key
 *          the value, or the address of the root of a {@link LargeValue}
 * </pre>
 */
final class EntryBlock {
  /** The longest string that shares its key's block. */
  static final int MAX_INLINE_VALUE = 16_000;

  private static final int KIND = 8;
  private static final int HEADER_BYTES = 12;

  private static final int BIRTH_SHIFT = 24;
  private static final int VALUE_LENGTH_SHIFT = 8;
  private static final long VALUE_LENGTH_MASK = 0xffffL << VALUE_LENGTH_SHIFT;
  private static final int LONG_KEY = 0xff;

  private static final int USAGE_SHIFT = 8;
  private static final int TYPE_MASK = 0x0f;
  private static final int HAS_DEADLINE = 0x10;
  private static final int LARGE = 0x20;
  private static final int HAS_FIELD_DEADLINES = 0x40;
  private static final int HAD_LONG_ELEMENT = 0x80;

  private EntryBlock() {}

  /** Makes an entry whose value the caller fills in. */
  static long create(Store store, Key key, ValueType type, int valueLength, long deadline) {
    return create(store, key, type.tag(), valueLength, deadline);
  }

  private static long create(Store store, Key key, int kind, int valueLength, long deadline) {
    int keyLength = key.length();
    boolean expires = deadline != NO_DEADLINE;
    boolean longKey = keyLength >= LONG_KEY;
    int keyOffset = keyOffset(expires, longKey);
    long entry = store.allocator().allocate(keyOffset + keyLength + valueLength);
    Memory.putLong(
        entry,
        store.epoch() << BIRTH_SHIFT
            | (long) valueLength << VALUE_LENGTH_SHIFT
            | Math.min(keyLength, LONG_KEY));
    Memory.putInt(entry + KIND, expires ? kind | HAS_DEADLINE : kind & ~HAS_DEADLINE);
    if (expires) {
      setDeadline(entry, deadline);
    }
    if (longKey) {
      Memory.putInt(entry + keyOffset - Integer.BYTES, keyLength);
    }
    Memory.write(entry + keyOffset, key, 0, keyLength);
    return entry;
  }

  static long createLarge(Store store, Key key, LargeValue value, long deadline) {
    long entry = create(store, key, value.type().tag() | LARGE, Long.BYTES, deadline);
    setRoot(entry, value.root());
    setHasFieldDeadlines(entry, value.hasFieldDeadlines());
    return entry;
  }

  /** Makes an entry with the value of another. If that is large, both then point at it. */
  static long createLike(Store store, long source, Key key, long deadline) {
    int length = valueLength(source);
    long entry = create(store, key, Memory.getInt(source + KIND), length, deadline);
    Memory.copy(valueAddress(source), valueAddress(entry), length);
    return entry;
  }

  static void free(Store store, long entry) {
    store.allocator().free(entry, size(entry));
  }

  /** The bytes in use, which may be fewer than the block has. */
  static int size(long entry) {
    return keyOffset(entry) + keyLength(entry) + valueLength(entry);
  }

  static int allocatedBytes(long entry) {
    return SizeClasses.round(size(entry));
  }

  static long birth(long entry) {
    return Memory.getLong(entry) >>> BIRTH_SHIFT;
  }

  static ValueType type(long entry) {
    return ValueType.ofTag(Memory.getInt(entry + KIND) & TYPE_MASK);
  }

  static int usage(long entry) {
    return Memory.getInt(entry + KIND) >>> USAGE_SHIFT;
  }

  static void setUsage(long entry, int usage) {
    Memory.putInt(entry + KIND, usage << USAGE_SHIFT | (Memory.getInt(entry + KIND) & 0xff));
  }

  static void touch(Store store, long entry) {
    int usage = store.usageRule().touched(usage(entry));
    // Writing only on a change keeps a read from dirtying the cache line.
    if (usage != usage(entry)) {
      setUsage(entry, usage);
    }
  }

  static boolean hasDeadline(long entry) {
    return (Memory.getInt(entry + KIND) & HAS_DEADLINE) != 0;
  }

  static long deadline(long entry) {
    return hasDeadline(entry) ? Memory.getLong(entry + HEADER_BYTES) : NO_DEADLINE;
  }

  /** Only for an entry that has a deadline already. */
  static void setDeadline(long entry, long deadline) {
    Memory.putLong(entry + HEADER_BYTES, deadline);
  }

  static boolean hasFieldDeadlines(long entry) {
    return (Memory.getInt(entry + KIND) & HAS_FIELD_DEADLINES) != 0;
  }

  static void setHasFieldDeadlines(long entry, boolean has) {
    int kind = Memory.getInt(entry + KIND);
    Memory.putInt(entry + KIND, has ? kind | HAS_FIELD_DEADLINES : kind & ~HAS_FIELD_DEADLINES);
  }

  /** Whether a packed value has ever had an element above its type's threshold. */
  static boolean hadLongElement(long entry) {
    return (Memory.getInt(entry + KIND) & HAD_LONG_ELEMENT) != 0;
  }

  static void setHadLongElement(long entry) {
    Memory.putInt(entry + KIND, Memory.getInt(entry + KIND) | HAD_LONG_ELEMENT);
  }

  /** Neither the key nor any of its fields expires before this. */
  static long dueTime(Store store, long entry) {
    long due = hasDeadline(entry) ? deadline(entry) : Long.MAX_VALUE;
    LargeValue value = hasFieldDeadlines(entry) ? store.largeValues().of(entry) : null;
    return value == null ? due : Math.min(due, value.earliestFieldDeadline());
  }

  static long keyAddress(long entry) {
    return entry + keyOffset(entry);
  }

  static int keyLength(long entry) {
    int length = shortKeyLength(entry);
    return length < LONG_KEY ? length : Memory.getInt(keyAddress(entry) - Integer.BYTES);
  }

  static boolean hasKey(long entry, ArrayBytes key) {
    return keyLength(entry) == key.length() && Memory.matches(keyAddress(entry), key);
  }

  static long valueAddress(long entry) {
    return keyAddress(entry) + keyLength(entry);
  }

  static int valueLength(long entry) {
    return (int) ((Memory.getLong(entry) & VALUE_LENGTH_MASK) >>> VALUE_LENGTH_SHIFT);
  }

  /** Gives an inline value another length, if the block's size class stays the same. */
  static boolean tryResizeValue(long entry, int length) {
    int change = length - valueLength(entry);
    if (change != 0) {
      if (SizeClasses.round(size(entry) + change) != allocatedBytes(entry)) {
        return false;
      }
      Memory.putLong(entry, Memory.getLong(entry) + ((long) change << VALUE_LENGTH_SHIFT));
    }
    return true;
  }

  static boolean isInline(long entry, ValueType type) {
    return (Memory.getInt(entry + KIND) & (LARGE | TYPE_MASK)) == type.tag();
  }

  static boolean isLarge(long entry) {
    return (Memory.getInt(entry + KIND) & LARGE) != 0;
  }

  static long root(long entry) {
    return Memory.getLong(valueAddress(entry));
  }

  static void setRoot(long entry, long root) {
    Memory.putLong(valueAddress(entry), root);
  }

  private static int shortKeyLength(long entry) {
    return (int) Memory.getLong(entry) & LONG_KEY;
  }

  private static int keyOffset(long entry) {
    return keyOffset(hasDeadline(entry), shortKeyLength(entry) == LONG_KEY);
  }

  private static int keyOffset(boolean expires, boolean longKey) {
    return HEADER_BYTES + (expires ? Long.BYTES : 0) + (longKey ? Integer.BYTES : 0);
  }
}
