package io.baton.store;

import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Integers;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;
import io.baton.store.memory.NativeBytes;

/**
 * A reusable cursor on a key and its value. It, and the bytes that it returns, are valid until the
 * next call on the keyspace or view that it came from.
 */
public final class Entry {
  /** A key's share of its table, at the table's usual load. */
  private static final int BUCKET_BYTES = 10;

  /** Valkey names a string's encoding by its length. Baton stores both kinds alike. */
  private static final int MAX_EMBSTR_BYTES = 44;

  private final Store store;
  private final NativeBytes key = new NativeBytes();
  private final NativeBytes inlineValue = new NativeBytes();
  private long block;
  private int slot;

  Entry(Store store) {
    this.store = store;
  }

  Entry moveTo(long block, int slot) {
    this.block = block;
    this.slot = slot;
    return this;
  }

  void invalidate() {
    block = Memory.NULL;
  }

  public ValueType type() {
    return EntryBlock.type(block());
  }

  /** The deadline, or {@link Keyspace#NO_DEADLINE}. */
  public long deadline() {
    return EntryBlock.deadline(block());
  }

  /** Whether it is a hash in which some field has a deadline. */
  public boolean hasFieldDeadlines() {
    return EntryBlock.hasFieldDeadlines(block());
  }

  public int slot() {
    return slot;
  }

  public Bytes key() {
    long entry = block();
    return key.moveTo(EntryBlock.keyAddress(entry), EntryBlock.keyLength(entry));
  }

  /** The value of an entry whose type is {@link ValueType#STRING}. */
  public Bytes string() {
    long entry = block();
    return store.largeValues().of(entry) instanceof PagedString large
        ? large
        : inlineValue.moveTo(EntryBlock.valueAddress(entry), EntryBlock.valueLength(entry));
  }

  /** The name that Valkey has for the nearest of its own encodings. */
  public String encoding() {
    long entry = block();
    LargeValue large = store.largeValues().of(entry);
    if (large != null) {
      return large.encoding();
    }
    long value = EntryBlock.valueAddress(entry);
    if (type() == ValueType.STREAM) {
      return "stream";
    }
    if (EntryBlock.hadLongElement(entry)) {
      return type() == ValueType.SORTED_SET ? "skiplist" : "hashtable";
    }
    if (type() != ValueType.STRING) {
      return Packed.isIntegerSet(value) ? "intset" : "listpack";
    }
    int length = EntryBlock.valueLength(entry);
    if (length > MAX_EMBSTR_BYTES) {
      return "raw";
    }
    return Integers.isInteger(new Item().load(value, length)) ? "int" : "embstr";
  }

  /** The elements of a collection that has outgrown its packed form, and otherwise 0. */
  public long largeElementCount() {
    LargeValue large = store.largeValues().of(block());
    return large == null ? 0 : large.elementCount();
  }

  /** The off-heap memory of the key and its whole value, in constant time. */
  public long memoryBytes() {
    long entry = block();
    LargeValue large = store.largeValues().of(entry);
    return BUCKET_BYTES + EntryBlock.allocatedBytes(entry) + (large == null ? 0 : large.bytes());
  }

  /** The 24 bits that the store's {@link UsageRule} keeps. */
  public int usage() {
    return EntryBlock.usage(block());
  }

  /** Sets the low 24 bits in place, even under a view. */
  public void setUsage(int usage) {
    EntryBlock.setUsage(block(), usage);
  }

  /** Records a use of the key. Finding a key does not. */
  public void touch() {
    EntryBlock.touch(store, block());
  }

  @Internal
  public Store store() {
    return store;
  }

  long block() {
    store.checkOpen();
    if (block == Memory.NULL) {
      throw new IllegalStateException("the entry's view is closed");
    }
    return block;
  }
}
