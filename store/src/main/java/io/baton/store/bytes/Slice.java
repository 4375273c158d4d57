package io.baton.store.bytes;

/** A reusable view of part of a heap array. */
public final class Slice extends ArrayBytes {
  /** Never set again. */
  public static final Slice EMPTY = new Slice();

  public static Slice of(byte[] array) {
    return new Slice().set(array, 0, array.length);
  }

  public Slice set(byte[] array, int offset, int length) {
    moveTo(array, offset, length);
    return this;
  }
}
