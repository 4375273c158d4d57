package io.baton.store.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The checksum of RDB files and DUMP payloads: CRC-64 with Jones's polynomial, reflected. */
public final class Crc64 {
  private static final long POLYNOMIAL = Long.reverse(0xad93d23594c935a9L);

  /** Entry {@code n * 256 + b} is the checksum of byte {@code b} followed by {@code n} zeros. */
  private static final long[] TABLE = table();

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private long value;

  /** Takes eight bytes a step, so that the table look-ups do not wait for one another. */
  public void update(byte[] bytes, int offset, int length) {
    long crc = value;
    int at = offset;
    int end = offset + length;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = crc ^ (long) WORD.get(bytes, at);
      crc =
          (lookUp(7, word) ^ lookUp(6, word >>> 8))
              ^ (lookUp(5, word >>> 16) ^ lookUp(4, word >>> 24))
              ^ (lookUp(3, word >>> 32) ^ lookUp(2, word >>> 40))
              ^ (lookUp(1, word >>> 48) ^ lookUp(0, word >>> 56));
    }
    for (; at < end; at++) {
      crc = lookUp(0, crc ^ bytes[at]) ^ (crc >>> Byte.SIZE);
    }
    value = crc;
  }

  public long value() {
    return value;
  }

  private static long lookUp(int zeros, long lowByte) {
    return TABLE[zeros * 256 + ((int) lowByte & 0xff)];
  }

  private static long[] table() {
    long[] table = new long[Long.BYTES * 256];
    for (int first = 0; first < 256; first++) {
      long crc = first;
      for (int bits = 1; bits <= Long.SIZE; bits++) {
        crc = (crc >>> 1) ^ (-(crc & 1) & POLYNOMIAL);
        if (bits % Byte.SIZE == 0) {
          table[(bits / Byte.SIZE - 1) * 256 + first] = crc;
        }
      }
    }
    return table;
  }
}
