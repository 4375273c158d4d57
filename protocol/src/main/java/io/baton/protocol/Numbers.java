package io.baton.protocol;

import java.util.stream.LongStream;

/** Integers as commands write them: plain decimal, with no plus sign, spaces or leading zeros. */
public final class Numbers {
  /** The length of the longest long, its sign included. */
  public static final int MAX_LONG_LENGTH = 20;

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(MAX_LONG_LENGTH - 1).toArray();

  private Numbers() {}

  /**
   * Reads an integer that {@link #format} would write back byte for byte.
   *
   * @throws NumberFormatException for anything else
   */
  public static long parseLong(byte[] bytes, int offset, int length) {
    if (length == 1 && bytes[offset] == '0') {
      return 0;
    }
    boolean negative = length > 0 && bytes[offset] == '-';
    int at = negative ? offset + 1 : offset;
    int end = offset + length;
    if (at == end || bytes[at] == '0') {
      throw new NumberFormatException();
    }
    // Summed below zero, where Long.MIN_VALUE fits too.
    long sum = 0;
    for (; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9 || sum < Long.MIN_VALUE / 10 || sum * 10 - digit > 0) {
        throw new NumberFormatException();
      }
      sum = sum * 10 - digit;
    }
    if (!negative && sum == Long.MIN_VALUE) {
      throw new NumberFormatException();
    }
    return negative ? sum : -sum;
  }

  /** How many bytes {@link #format} writes for this value. */
  public static int length(long value) {
    if (value < 0) {
      return value == Long.MIN_VALUE ? MAX_LONG_LENGTH : 1 + length(-value);
    }
    // 1233 / 4096 is just under the decimal logarithm of 2.
    int fewest = ((Long.SIZE - Long.numberOfLeadingZeros(value)) * 1233) >>> 12;
    return (value | 1) < POWERS_OF_TEN[fewest] ? fewest : fewest + 1;
  }

  /** Writes a value and returns the offset after it. */
  public static int format(long value, byte[] target, int offset) {
    if (value >= 0 && value < 1000) {
      return formatSmall((int) value, target, offset);
    }
    int end = offset + length(value);
    int at = end;
    long rest = value;
    do {
      target[--at] = (byte) ('0' + Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
    if (value < 0) {
      target[offset] = '-';
    }
    return end;
  }

  /** Most numbers in a reply are short lengths, for which loops cost more than the digits. */
  private static int formatSmall(int value, byte[] target, int offset) {
    int at = offset;
    if (value >= 100) {
      target[at++] = (byte) ('0' + value / 100);
    }
    if (value >= 10) {
      target[at++] = (byte) ('0' + value / 10 % 10);
    }
    target[at++] = (byte) ('0' + value % 10);
    return at;
  }
}
