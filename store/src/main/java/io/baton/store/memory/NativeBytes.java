package io.baton.store.memory;

import io.baton.store.bytes.StoredBytes;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;

/** A movable window onto part of a block. */
@Internal
public final class NativeBytes implements StoredBytes {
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

  @Override
  public void forEachPart(int from, int count, Consumer<ByteBuffer> reader) {
    Objects.checkFromIndexSize(from, count, length);
    reader.accept(Memory.view(address + from, count));
  }
}
