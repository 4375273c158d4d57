package io.baton.store.scratch;

import io.baton.store.Store;

/** A list of numbers that grows at its end. */
public final class ScratchLongs implements AutoCloseable {
  private final ScratchBytes bytes;

  public ScratchLongs(Store store) {
    bytes = new ScratchBytes(store);
  }

  public long size() {
    return bytes.size() / Long.BYTES;
  }

  public void add(long number) {
    bytes.appendWord(number);
  }

  public long get(long index) {
    return bytes.wordAt(index * Long.BYTES);
  }

  public void set(long index, long number) {
    bytes.setWord(index * Long.BYTES, number);
  }

  @Override
  public void close() {
    bytes.close();
  }
}
