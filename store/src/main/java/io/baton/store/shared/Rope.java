package io.baton.store.shared;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;

/**
 * A buffer that shares the long strings that it is given, and copies only the bytes between them.
 * Its array and its size are those of these bytes. It holds the strings until it is cleared.
 */
public final class Rope extends ByteSink implements RopeSink {
  private final Splices splices = new Splices();
  private final RopeSlice whole = new RopeSlice();

  public Splices splices() {
    return splices;
  }

  /** Valid until the next change. */
  public RopeSlice slice() {
    return whole.set(array(), 0, size(), splices);
  }

  @Override
  public long totalBytes() {
    return size() + splices.bytes();
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    put(bytes, offset, length);
  }

  @Override
  public void write(SharedString string) {
    splices.add(size(), string.share());
  }

  @Override
  public void put(Bytes bytes, int from, int count) {
    if (count >= Shareable.MIN_BYTES && bytes instanceof Shareable shareable) {
      splices.add(size(), shareable.share(from, count));
    } else if (bytes instanceof RopeSlice slice && count == slice.totalBytes()) {
      slice.writeTo(this);
    } else {
      super.put(bytes, from, count);
    }
  }

  @Override
  public void clear() {
    super.clear();
    splices.clear();
  }
}
