package io.baton.protocol;

/** Maps keys to the cluster's slots: CRC-16/XMODEM of the key, or of its hash tag. */
public final class KeySlot {
  public static final int COUNT = 16384;

  private static final int POLYNOMIAL = 0x1021;

  /** Entry {@code n * 256 + b} is the checksum of byte {@code b} followed by {@code n} zeros. */
  private static final char[] TABLE = table();

  private KeySlot() {}

  public static int of(byte[] key) {
    return of(key, 0, key.length);
  }

  /** If the first opening brace is later closed around at least one byte, only that is hashed. */
  public static int of(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int open = indexOf('{', bytes, offset, end);
    if (open < end) {
      int close = indexOf('}', bytes, open + 1, end);
      if (close < end && close > open + 1) {
        return crc(bytes, open + 1, close) % COUNT;
      }
    }
    return crc(bytes, offset, end) % COUNT;
  }

  private static int indexOf(char wanted, byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** Takes four bytes a step, so that the table look-ups do not wait for one another. */
  private static int crc(byte[] bytes, int from, int to) {
    int crc = 0;
    int at = from;
    for (; at + 4 <= to; at += 4) {
      crc =
          TABLE[768 + (((crc >>> 8) ^ bytes[at]) & 0xff)]
              ^ TABLE[512 + ((crc ^ bytes[at + 1]) & 0xff)]
              ^ TABLE[256 + (bytes[at + 2] & 0xff)]
              ^ TABLE[bytes[at + 3] & 0xff];
    }
    for (; at < to; at++) {
      crc = ((crc << 8) & 0xffff) ^ TABLE[((crc >>> 8) ^ bytes[at]) & 0xff];
    }
    return crc;
  }

  private static char[] table() {
    char[] table = new char[4 * 256];
    for (int value = 0; value < 256; value++) {
      int crc = value << 8;
      for (int zeros = 0; zeros < 4; zeros++) {
        for (int bit = 0; bit < 8; bit++) {
          crc = ((crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL)) & 0xffff;
        }
        table[zeros * 256 + value] = (char) crc;
      }
    }
    return table;
  }
}
