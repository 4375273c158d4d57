package io.baton.store.memory;

import io.baton.store.bytes.Bytes;
import java.util.Objects;

/** A movable window onto part of a block. */
@Internal
public final class NativeBytes implements Bytes {
  private long address;
  private int length;

  public NativeBytes moveTo(long address, int length) {
    this.address = address;
    this.length = length;
    return this;
  }

  long address() {
    return address;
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
