package io.baton.store.bytes;

import java.util.Arrays;

/**
 * Builds the items in which a stream is stored, for a {@code RecordReader}.
 *
 * <p>A number is unsigned and big-endian, and starts with a one bit for each byte after its first,
 * so numbers sort as their bytes do. A string starts with a number: an odd one holds the integer
 * that the string spells, and an even one is a length or one of the two constants.
 */
public final class RecordWriter {
  /** Starts no string, so a record may use it as a sign. */
  public static final int MARK = 0;

  /** An integer that needs all 64 bits follows. */
  public static final int WIDE_INTEGER = 2;

  public static final int EMPTY_STRING = 4;

  /** The most that a number takes. */
  public static final int MAX_NUMBER_BYTES = 9;

  private static final int INITIAL_BYTES = 48;
  private static final int RETAINED_BYTES = 64 << 10;

  private final Slice view = new Slice();
  private byte[] array = new byte[INITIAL_BYTES];
  private int size;

  public RecordWriter clear() {
    size = 0;
    if (array.length > RETAINED_BYTES) {
      array = new byte[INITIAL_BYTES];
    }
    return this;
  }

  public int size() {
    return size;
  }

  /** Takes back all that follows the first {@code kept} bytes. */
  public void truncate(int kept) {
    size = kept;
  }

  public RecordWriter number(long value) {
    makeRoom(MAX_NUMBER_BYTES);
    int more = Math.min((Long.SIZE - 1 - Long.numberOfLeadingZeros(value | 1)) / 7, Long.BYTES);
    long top = more == Long.BYTES ? 0 : value >>> (Byte.SIZE * more);
    array[size++] = (byte) (0xff00 >>> more | top);
    for (int i = more - 1; i >= 0; i--) {
      array[size++] = (byte) (value >>> (Byte.SIZE * i));
    }
    return this;
  }

  public RecordWriter string(ArrayBytes string) {
    long integer = Integers.parse(string);
    if (integer == Integers.NONE) {
      return number(EMPTY_STRING + 2L * string.length()).raw(string);
    }
    long signLast = integer << 1 ^ integer >> (Long.SIZE - 1);
    return signLast < 0 ? number(WIDE_INTEGER).number(integer) : number(signLast << 1 | 1);
  }

  /** Bytes with no length, which a reader can take only as the rest of the record. */
  public RecordWriter raw(ArrayBytes bytes) {
    makeRoom(bytes.length());
    bytes.copyTo(0, array, size, bytes.length());
    size += bytes.length();
    return this;
  }

  /** What has been written, valid until the next call. */
  public Slice bytes() {
    return bytesFrom(0);
  }

  public Slice bytesFrom(int start) {
    return view.set(array, start, size - start);
  }

  private void makeRoom(int count) {
    if (count > array.length - size) {
      array = Arrays.copyOf(array, Math.max(size + count, size + size / 2));
    }
  }
}
