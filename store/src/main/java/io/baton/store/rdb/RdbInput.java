package io.baton.store.rdb;

import io.baton.store.Keyspace;
import io.baton.store.bytes.Slice;
import java.util.Objects;

/** A reading position in an array, which knows its offset in the whole file for error messages. */
final class RdbInput {
  /** The array ended too soon. To a push parser that only means "wait for more". */
  static final class Truncated extends RdbException {
    private Truncated(long offset) {
      super("the data ends too soon at byte " + offset);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private byte[] array = {};
  private int position;
  private int limit;
  private long offsetOfArray;

  /** Starts on new bytes, the first of which has this offset in the file. */
  RdbInput reset(byte[] bytes, int start, int length, long fileOffset) {
    position = Objects.checkFromIndexSize(start, length, bytes.length);
    array = bytes;
    limit = start + length;
    offsetOfArray = fileOffset - start;
    return this;
  }

  byte[] array() {
    return array;
  }

  int position() {
    return position;
  }

  int remaining() {
    return limit - position;
  }

  /** Passes over bytes, and returns the index of the first in {@link #array}. */
  int take(int count) throws Truncated {
    if (count > remaining()) {
      throw new Truncated(offsetOfArray + limit);
    }
    position += count;
    return position - count;
  }

  int peekByte() throws Truncated {
    int value = readByte();
    position--;
    return value;
  }

  int readByte() throws Truncated {
    return array[take(1)] & 0xff;
  }

  /** Reads a signed number of {@code width} bytes, least significant first. */
  long readLittleEndian(int width) throws Truncated {
    return littleEndian(array, take(width), width);
  }

  static long littleEndian(byte[] bytes, int start, int width) {
    long value = bytes[start + width - 1];
    for (int i = width - 2; i >= 0; i--) {
      value = value << Byte.SIZE | (bytes[start + i] & 0xff);
    }
    return value;
  }

  /** The result is unsigned. */
  long readLength() throws RdbException {
    int first = readByte();
    if (first < Rdb.LENGTH_14) {
      return first;
    }
    if (first < Rdb.LENGTH_32) {
      return (long) (first - Rdb.LENGTH_14) << Byte.SIZE | readByte();
    }
    return switch (first) {
      case Rdb.LENGTH_32 ->
          Integer.toUnsignedLong(Integer.reverseBytes((int) readLittleEndian(Integer.BYTES)));
      case Rdb.LENGTH_64 -> Long.reverseBytes(readLittleEndian(Long.BYTES));
      default -> throw error("unknown length encoding " + first);
    };
  }

  /** The number of elements that follow. */
  long readCount() throws RdbException {
    long count = readLength();
    if (count < 0) {
      throw error("impossible number of elements " + Long.toUnsignedString(count));
    }
    return count;
  }

  int readStringLength() throws RdbException {
    long length = readLength();
    if (length < 0 || length > Keyspace.MAX_STRING_BYTES) {
      throw error("a string of " + Long.toUnsignedString(length) + " bytes exceeds 512 MB");
    }
    return (int) length;
  }

  /** Points {@code target} at a string that {@link Rdb#putString} wrote and that is here whole. */
  Slice readPlainString(Slice target) throws RdbException {
    int length = readStringLength();
    return target.set(array, take(length), length);
  }

  /** An error in what was read last. */
  RdbException error(String cause) {
    return new RdbException(cause + " at byte " + (offsetOfArray + position - 1));
  }
}
