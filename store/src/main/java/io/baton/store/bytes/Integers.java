package io.baton.store.bytes;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** Recognises the strings that can be stored as a number and printed again unchanged. */
public final class Integers {
  /** Stands for every other string. It is also the least {@code long}. */
  public static final long NONE = Long.MIN_VALUE;

  private static final int MAX_DIGITS = 19;

  private static final byte[] LEAST = Long.toString(NONE).getBytes(US_ASCII);

  private Integers() {}

  /** The number that these bytes spell, without a plus sign or leading zero, or {@link #NONE}. */
  public static long parse(ArrayBytes text) {
    byte[] array = text.array();
    int end = text.offset() + text.length();
    boolean negative = text.length() > 1 && array[text.offset()] == '-';
    int start = text.offset() + (negative ? 1 : 0);
    if (start == end || end - start > MAX_DIGITS || (array[start] == '0' && text.length() > 1)) {
      return NONE;
    }
    long value = 0;
    for (int at = start; at < end; at++) {
      int digit = array[at] - '0';
      if (digit < 0 || digit > 9) {
        return NONE;
      }
      value = value * 10 + digit;
    }
    // Nineteen digits fit in 64 bits, so too large a number shows as a negative one.
    return value < 0 ? NONE : negative ? -value : value;
  }

  /**
   * Whether the bytes spell any {@code long}, even the least, for which {@link #parse} is right.
   */
  public static boolean isInteger(ArrayBytes text) {
    return parse(text) != NONE
        || Arrays.equals(
            text.array(), text.offset(), text.offset() + text.length(), LEAST, 0, LEAST.length);
  }

  /** The fewest bytes that hold a number with its sign. */
  public static int width(long value) {
    return (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE + 1;
  }
}
