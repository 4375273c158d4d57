package io.baton.store.bytes;

import java.util.Arrays;
import java.util.Objects;

/** A growable, reusable heap buffer. */
public class ByteSink {
  /** The longest array that every JVM allows. */
  public static final int MAX_SIZE = Integer.MAX_VALUE - 8;

  private byte[] array = new byte[64];
  private int size;

  /** The backing array, whose first {@link #size} bytes count. A put may replace it. */
  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  /** All that was put. That is more than {@link #size} in a sink that shares long strings. */
  public long totalBytes() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  /** Removes the first {@code count} bytes. */
  public void discard(int count) {
    Objects.checkFromIndexSize(0, count, size);
    size -= count;
    System.arraycopy(array, count, array, 0, size);
  }

  /** Keeps only the first {@code count} bytes. */
  public void truncate(int count) {
    size = Math.min(size, count);
  }

  public byte[] toArray() {
    return Arrays.copyOf(array, size);
  }

  public void putByte(int value) {
    makeRoom(1);
    array[size++] = (byte) value;
  }

  /** Appends the low {@code width} bytes of a number, least significant first. */
  public void putLittleEndian(long value, int width) {
    makeRoom(width);
    for (int i = 0; i < width; i++) {
      array[size++] = (byte) (value >>> (Byte.SIZE * i));
    }
  }

  public void put(byte[] bytes) {
    put(bytes, 0, bytes.length);
  }

  public void put(byte[] bytes, int offset, int count) {
    makeRoom(count);
    System.arraycopy(bytes, offset, array, size, count);
    size += count;
  }

  public void put(Bytes bytes, int from, int count) {
    makeRoom(count);
    bytes.copyTo(from, array, size, count);
    size += count;
  }

  private void makeRoom(int count) {
    if (count > array.length - size) {
      int doubled = (int) Math.min(2L * array.length, MAX_SIZE);
      array = Arrays.copyOf(array, Math.max(Math.addExact(size, count), doubled));
    }
  }
}
