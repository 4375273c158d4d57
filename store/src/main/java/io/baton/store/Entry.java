package io.baton.store;

import java.util.Objects;

/**
 * A reusable cursor on a key and its value. It, and the bytes that it returns, are valid until the
 * next call on the keyspace or view that it came from.
 */
public final class Entry {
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

  private long block() {
    store.checkOpen();
    if (block == Memory.NULL) {
      throw new IllegalStateException("the entry's view is closed");
    }
    return block;
  }

  private static final class NativeBytes implements Bytes {
    private long address;
    private int length;

    NativeBytes moveTo(long address, int length) {
      this.address = address;
      this.length = length;
      return this;
    }

    @Override
    public int length() {
      return length;
    }

    @Override
    public void copyTo(int from, byte[] target, int offset, int count) {
      Objects.checkFromIndexSize(from, count, length);
      Memory.read(address + from, target, offset, count);
    }
  }
}
