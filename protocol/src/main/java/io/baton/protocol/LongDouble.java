package io.baton.protocol;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * C's {@code long double} on x86, which has 64 significant bits. Valkey adds floats in it, so the
 * digits that clients expect are its digits: 0.1 plus 0.2 is 0.3, which it is not in a double.
 */
public final class LongDouble implements Comparable<LongDouble> {
  /** The longest text that is read. The largest number takes 4,933 digits. */
  public static final int MAX_TEXT_LENGTH = 5119;

  public static final LongDouble ZERO = new LongDouble(BigInteger.ZERO, 0);

  private static final int PRECISION_BITS = 64;
  private static final int MIN_EXPONENT = -16445;
  private static final int MAX_MAGNITUDE_BITS = 16384;
  private static final int DECIMALS = 17;

  /** No digits can bring a written exponent beyond this back into range. */
  private static final BigInteger MAX_WRITTEN_EXPONENT = BigInteger.valueOf(40_000);

  private static final LongDouble INFINITE = new LongDouble(BigInteger.ONE, MAX_MAGNITUDE_BITS);

  /** The greatest finite number. */
  public static final LongDouble MAX =
      new LongDouble(
          BigInteger.ONE.shiftLeft(PRECISION_BITS).subtract(BigInteger.ONE),
          MAX_MAGNITUDE_BITS - PRECISION_BITS);

  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");
  private static final Pattern DECIMAL =
      Pattern.compile("(?i)([+-]?)(\\d*+)\\.?(\\d*+)(?:e([+-]?\\d++))?");
  private static final Pattern HEXADECIMAL =
      Pattern.compile("(?i)([+-]?)0x(\\p{XDigit}*+)\\.?(\\p{XDigit}*+)(?:p([+-]?\\d++))?");

  /** The value is {@code significand} times two to the power of {@code exponent}. */
  private final BigInteger significand;

  private final int exponent;

  private LongDouble(BigInteger significand, int exponent) {
    this.significand = significand;
    this.exponent = exponent;
  }

  /**
   * Reads a decimal or hexadecimal number, or an infinity.
   *
   * @throws NumberFormatException for anything else, and for a number out of range
   */
  public static LongDouble parse(String text) {
    if (INFINITY.matcher(text).matches()) {
      return text.startsWith("-") ? INFINITE.negated() : INFINITE;
    }
    boolean hexadecimal = text.contains("x") || text.contains("X");
    Matcher parts = (hexadecimal ? HEXADECIMAL : DECIMAL).matcher(text);
    if (text.length() > MAX_TEXT_LENGTH || !parts.matches()) {
      throw new NumberFormatException();
    }
    String fraction = parts.group(3);
    BigInteger digits =
        new BigInteger(parts.group(1) + parts.group(2) + fraction, hexadecimal ? 16 : 10);
    if (digits.signum() == 0) {
      return ZERO;
    }
    BigInteger written = parts.group(4) == null ? BigInteger.ZERO : new BigInteger(parts.group(4));
    if (written.abs().compareTo(MAX_WRITTEN_EXPONENT) > 0) {
      throw new NumberFormatException();
    }
    LongDouble number =
        hexadecimal
            ? nearest(digits, written.intValue() - 4 * fraction.length())
            : nearestToDecimal(digits, written.intValue() - fraction.length());
    if (!number.isFinite() || number.significand.signum() == 0) {
      throw new NumberFormatException();
    }
    return number;
  }

  public boolean isFinite() {
    return significand.abs().bitLength() + exponent <= MAX_MAGNITUDE_BITS;
  }

  public LongDouble plus(LongDouble other) {
    if (!isFinite() || !other.isFinite()) {
      return INFINITE;
    }
    int common = Math.min(exponent, other.exponent);
    BigInteger sum =
        significand
            .shiftLeft(exponent - common)
            .add(other.significand.shiftLeft(other.exponent - common));
    return sum.signum() == 0 ? ZERO : nearest(sum, common);
  }

  public LongDouble negated() {
    return new LongDouble(significand.negate(), exponent);
  }

  /** Two infinities of one sign are in no particular order. */
  @Override
  public int compareTo(LongDouble other) {
    int common = Math.min(exponent, other.exponent);
    return significand
        .shiftLeft(exponent - common)
        .compareTo(other.significand.shiftLeft(other.exponent - common));
  }

  /** A finite number to 17 decimals, with no exponent and no zeros at the end of its fraction. */
  public String format() {
    if (exponent >= 0) {
      return significand.shiftLeft(exponent).toString();
    }
    return new BigDecimal(significand)
        .divide(
            new BigDecimal(BigInteger.ONE.shiftLeft(-exponent)), DECIMALS, RoundingMode.HALF_EVEN)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static LongDouble nearestToDecimal(BigInteger digits, int powerOfTen) {
    BigInteger scale = BigInteger.TEN.pow(Math.abs(powerOfTen));
    if (powerOfTen >= 0) {
      return nearest(digits.multiply(scale), 0);
    }
    // The quotient gets bits to spare, and a last one that tells a tie from a little more.
    int spare = scale.bitLength() + PRECISION_BITS + 2;
    BigInteger[] division = digits.shiftLeft(spare).divideAndRemainder(scale);
    BigInteger rest = BigInteger.valueOf(division[1].signum());
    return nearest(division[0].shiftLeft(1).add(rest), -spare - 1);
  }

  /** Rounds to the nearest value, and a tie to the even one. */
  private static LongDouble nearest(BigInteger exact, int exponent) {
    BigInteger magnitude = exact.abs();
    int excess = Math.max(magnitude.bitLength() - PRECISION_BITS, MIN_EXPONENT - exponent);
    if (excess <= 0) {
      return new LongDouble(exact, exponent);
    }
    BigInteger kept = magnitude.shiftRight(excess);
    boolean tie = magnitude.getLowestSetBit() == excess - 1;
    if (magnitude.testBit(excess - 1) && (!tie || kept.testBit(0))) {
      kept = kept.add(BigInteger.ONE);
    }
    return new LongDouble(exact.signum() < 0 ? kept.negate() : kept, exponent + excess);
  }
}
