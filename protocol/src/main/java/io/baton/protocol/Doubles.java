package io.baton.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;

/** Doubles, such as scores, as Valkey reads and prints them. */
public final class Doubles {
  /** Up to here, a whole number is printed with all its digits. */
  private static final double MAX_PRINTED_AS_INTEGER = 0x1p62;

  /** A number of so many digits, and a power of ten as long, are exact as doubles. */
  private static final int MAX_EXACT_DIGITS = 15;

  private static final MathContext SEVENTEEN_DIGITS = new MathContext(17, RoundingMode.HALF_EVEN);

  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
  private static final Pattern ZERO = Pattern.compile("[+-]?[0.]++([eE].*)?");

  private Doubles() {}

  /** Reads a decimal number or an infinity. The result is NaN if it is neither, or out of range. */
  public static double parse(byte[] bytes, int offset, int length) {
    double value = parseRounding(bytes, offset, length);
    if (Double.isInfinite(value)) {
      // A number that has overflowed ends in a digit or a point.
      return Character.isLetter(bytes[offset + length - 1]) ? value : Double.NaN;
    }
    if (value == 0 && length > 1) {
      String text = new String(bytes, offset, length, ISO_8859_1);
      return ZERO.matcher(text).matches() ? value : Double.NaN;
    }
    return value;
  }

  /** Like {@link #parse}, but a number out of range becomes zero or an infinity. */
  public static double parseRounding(byte[] bytes, int offset, int length) {
    double plain = length <= MAX_EXACT_DIGITS ? parsePlain(bytes, offset, length) : Double.NaN;
    if (!Double.isNaN(plain)) {
      return plain;
    }
    String text = new String(bytes, offset, length, ISO_8859_1);
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> DECIMAL.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    };
  }

  /** Whether {@link #format} gives the digits of the value as a long. */
  public static boolean printsAsInteger(double value) {
    return Math.abs(value) <= MAX_PRINTED_AS_INTEGER
        && Double.compare((double) (long) value, value) == 0;
  }

  public static String format(double value) {
    if (Double.isNaN(value)) {
      return "nan";
    }
    if (printsAsInteger(value)) {
      return Long.toString((long) value);
    }

    if (Math.copySign(1, value) < 0) {
      return "-" + format(-value);
    }
    return Double.isInfinite(value) ? "inf" : layOut(Grisu.decimalOf(value));
  }

  /** As C's {@code %.17g}, which Valkey uses where it scans a large sorted set. */
  public static String formatSeventeenDigits(double value) {
    if (value == 0 || !Double.isFinite(value)) {
      return format(value);
    }
    BigDecimal rounded = new BigDecimal(value).round(SEVENTEEN_DIGITS).stripTrailingZeros();
    int exponent = rounded.precision() - rounded.scale() - 1;
    return exponent >= -4 && exponent < SEVENTEEN_DIGITS.getPrecision()
        ? rounded.toPlainString()
        : rounded.scaleByPowerOfTen(-exponent) + String.format(Locale.ROOT, "e%+03d", exponent);
  }

  private static String layOut(Grisu.Decimal number) {
    String digits = Long.toString(number.digits());
    int exponent = number.exponent();
    int point = digits.length() + exponent;
    if (exponent >= 0 && exponent <= 7) {
      return digits + "0".repeat(exponent);
    }
    if (exponent < 0 && (exponent > -7 || Math.abs(point - 1) < 4)) {
      return point > 0
          ? digits.substring(0, point) + "." + digits.substring(point)
          : "0." + "0".repeat(-point) + digits;
    }
    String fraction = digits.length() > 1 ? "." + digits.substring(1) : "";
    return digits.charAt(0) + fraction + (point > 0 ? "e+" : "e") + (point - 1);
  }

  /** The usual case, without allocating: a few digits, perhaps with a point. Otherwise NaN. */
  private static double parsePlain(byte[] bytes, int offset, int length) {
    long digits = 0;
    long divisor = 0;
    for (int i = 0; i < length; i++) {
      byte next = bytes[offset + i];
      if (next >= '0' && next <= '9') {
        digits = digits * 10 + next - '0';
        divisor *= 10;
      } else if (next == '.' && divisor == 0 && i > 0) {
        divisor = 1;
      } else {
        return Double.NaN;
      }
    }
    return length == 0 ? Double.NaN : (double) digits / Math.max(divisor, 1);
  }
}
