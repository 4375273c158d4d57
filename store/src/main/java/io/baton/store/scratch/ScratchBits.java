package io.baton.store.scratch;

import io.baton.store.Store;

/** A set of indexes, at one bit for each up to the highest. */
public final class ScratchBits implements AutoCloseable {
  private final ScratchLongs words;

  public ScratchBits(Store store) {
    words = new ScratchLongs(store);
  }

  /** Makes room for the indexes below this one, so that adding them cannot fail. */
  public void reserve(long end) {
    while (words.size() * Long.SIZE < end) {
      words.add(0);
    }
  }

  /** Returns whether the index is new. */
  public boolean add(long index) {
    reserve(index + 1);
    long word = words.get(index / Long.SIZE);
    words.set(index / Long.SIZE, word | 1L << index);
    return (word & 1L << index) == 0;
  }

  public boolean contains(long index) {
    return index / Long.SIZE < words.size() && (words.get(index / Long.SIZE) & 1L << index) != 0;
  }

  @Override
  public void close() {
    words.close();
  }
}
