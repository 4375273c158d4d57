package io.baton.store.bytes;

/** A readable run of bytes, on or off the heap. */
public interface Bytes {
  int length();

  /** Copies {@code count} bytes, starting with byte {@code from}, to {@code target[offset]}. */
  void copyTo(int from, byte[] target, int offset, int count);

  default byte[] toArray() {
    byte[] copy = new byte[length()];
    copyTo(0, copy, 0, copy.length);
    return copy;
  }

  /** These bytes if they are in an array, and otherwise a copy. */
  default ArrayBytes onHeap() {
    return this instanceof ArrayBytes inArray ? inArray : Slice.of(toArray());
  }
}
