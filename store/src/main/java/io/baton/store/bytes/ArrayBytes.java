package io.baton.store.bytes;

import java.util.Arrays;
import java.util.Objects;

/** A movable window onto an array that belongs to someone else. */
public abstract class ArrayBytes implements Bytes {
  private static final byte[] EMPTY = {};

  private byte[] array = EMPTY;
  private int offset;
  private int length;

  protected ArrayBytes() {}

  protected final void moveTo(byte[] array, int offset, int length) {
    this.offset = Objects.checkFromIndexSize(offset, length, array.length);
    this.array = array;
    this.length = length;
  }

  public final byte[] array() {
    return array;
  }

  public final int offset() {
    return offset;
  }

  /** Compares byte by byte, without signs. */
  public final int compareBytes(ArrayBytes other) {
    return Arrays.compareUnsigned(
        array, offset, offset + length, other.array, other.offset, other.offset + other.length);
  }

  @Override
  public final int length() {
    return length;
  }

  @Override
  public final void copyTo(int from, byte[] target, int targetOffset, int count) {
    Objects.checkFromIndexSize(from, count, length);
    System.arraycopy(array, offset + from, target, targetOffset, count);
  }
}
