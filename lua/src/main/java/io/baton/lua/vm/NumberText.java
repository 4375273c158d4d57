package io.baton.lua.vm;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Numbers as C prints and reads them. Java's own formatter rounds twice, so it cannot be used. */
public final class NumberText {
  private static final int LUA_DIGITS = 14;
  private static final int EXACT_DIGITS = 15;
  private static final Pattern NUMERAL =
      Pattern.compile(
          """
          \\s*+ (?<sign>[-+]?) (?:
              (?<hex> 0x (?:\\p{XDigit}++\\.?\\p{XDigit}*+ | \\.\\p{XDigit}++)) (?<power>p[-+]?\\d++)?
            | (?<decimal> (?:\\d++\\.?\\d*+ | \\.\\d++) (?:e[-+]?\\d++)?)
            | (?<infinity> inf(?:inity)?)
            | nan
          ) \\s*+
          """,
          Pattern.CASE_INSENSITIVE | Pattern.COMMENTS);

  /** Those that a double and a long both hold exactly. */
  private static final double[] POWERS_OF_TEN =
      DoubleStream.iterate(1, power -> 10 * power).limit(19).toArray();

  private NumberText() {}

  /** As Lua prints it, which is {@code %.14g}. */
  public static String of(double value) {
    return general(value, LUA_DIGITS, false);
  }

  /** {@code %g}: a number of significant digits, with an exponent only where it is shorter. */
  public static String general(double value, int digits, boolean keepZeros) {
    if (!Double.isFinite(value)) {
      return special(value);
    }
    long whole = (long) value;
    if ((double) whole == value && Double.compare(value, -0.0) != 0 && !keepZeros) {
      String plain = Long.toString(whole);
      if (plain.length() <= Math.min(digits, EXACT_DIGITS)) {
        return plain;
      }
    }
    String fraction = keepZeros ? null : plainFraction(value, digits);
    if (fraction != null) {
      return fraction;
    }
    BigDecimal rounded = round(value, digits);
    int exponent = exponent(rounded);
    BigDecimal shown =
        keepZeros ? rounded.setScale(digits - 1 - exponent) : rounded.stripTrailingZeros();
    return sign(value)
        + (exponent < -4 || exponent >= digits
            ? withExponent(shown.scaleByPowerOfTen(-exponent), exponent)
            : shown.toPlainString());
  }

  /** {@code %e}. */
  public static String scientific(double value, int decimals) {
    if (!Double.isFinite(value)) {
      return special(value);
    }
    BigDecimal rounded = round(value, decimals + 1);
    int exponent = exponent(rounded);
    return sign(value)
        + withExponent(rounded.scaleByPowerOfTen(-exponent).setScale(decimals), exponent);
  }

  /** {@code %f}. */
  public static String fixed(double value, int decimals) {
    if (!Double.isFinite(value)) {
      return special(value);
    }
    BigDecimal exact = new BigDecimal(Math.abs(value));
    return sign(value) + exact.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString();
  }

  /** Reads what {@code strtod} reads, with white space around it and nothing else. */
  public static @Nullable Num parse(String text) {
    double plain = parsePlain(text, 0, text.length());
    if (!Double.isNaN(plain)) {
      return new Num(plain);
    }
    Matcher numeral = NUMERAL.matcher(text);
    if (!numeral.matches()) {
      return null;
    }
    return new Num(Math.copySign(magnitude(numeral), numeral.group("sign").equals("-") ? -1 : 1));
  }

  private static double magnitude(Matcher numeral) {
    if (numeral.group("decimal") != null) {
      return Double.parseDouble(numeral.group("decimal"));
    }
    if (numeral.group("hex") != null) {
      String power = Objects.requireNonNullElse(numeral.group("power"), "p0");
      return Double.parseDouble(numeral.group("hex") + power);
    }
    return numeral.group("infinity") != null ? Double.POSITIVE_INFINITY : Double.NaN;
  }

  /**
   * Reads a few digits, with perhaps a minus sign and a point, and otherwise gives NaN. Both the
   * digits and their divisor are exact, so the quotient is rounded once.
   */
  public static double parsePlain(String text, int from, int to) {
    boolean negative = from < to && text.charAt(from) == '-';
    long number = 0;
    int digits = 0;
    int point = -1;
    for (int at = negative ? from + 1 : from; at < to; at++) {
      char next = text.charAt(at);
      if (next == '.' && point < 0) {
        point = digits;
      } else if (next >= '0' && next <= '9' && ++digits <= EXACT_DIGITS) {
        number = 10 * number + (next - '0');
      } else {
        return Double.NaN;
      }
    }
    double size = digits == 0 ? Double.NaN : number / POWERS_OF_TEN[point < 0 ? 0 : digits - point];
    return negative ? -size : size;
  }

  /** {@code %g} of a number that needs no exponent and few digits, and otherwise null. */
  private static @Nullable String plainFraction(double value, int digits) {
    double size = Math.abs(value);
    if (digits > EXACT_DIGITS || digits < 1) {
      return null;
    }
    int decimals = 0;
    while (decimals < digits + 3 && size * POWERS_OF_TEN[decimals] < POWERS_OF_TEN[digits - 1]) {
      decimals++;
    }
    double scaled = size * POWERS_OF_TEN[decimals];
    // What the product lost in rounding decides a seeming tie.
    double lost = Math.fma(size, POWERS_OF_TEN[decimals], -scaled);
    boolean seemsTied = scaled - Math.floor(scaled) == 0.5 && lost != 0;
    double rounded = Math.rint(seemsTied ? scaled + Math.copySign(0.25, lost) : scaled);
    if (scaled <= POWERS_OF_TEN[digits - 1] || rounded >= POWERS_OF_TEN[digits]) {
      return null;
    }
    String shown = Long.toString((long) rounded);
    int whole = digits - decimals;
    int end = digits;
    while (end > whole && shown.charAt(end - 1) == '0') {
      end--;
    }
    var text = new StringBuilder(sign(value));
    if (whole <= 0) {
      return text.append("0.").repeat('0', -whole).append(shown, 0, end).toString();
    }
    return text.append(shown, 0, whole)
        .append(end > whole ? "." : "")
        .append(shown, whole, end)
        .toString();
  }

  private static BigDecimal round(double value, int digits) {
    return new BigDecimal(Math.abs(value), new MathContext(digits, RoundingMode.HALF_EVEN));
  }

  private static int exponent(BigDecimal number) {
    return number.precision() - number.scale() - 1;
  }

  private static String withExponent(BigDecimal mantissa, int exponent) {
    int size = Math.abs(exponent);
    return mantissa.toPlainString() + (exponent < 0 ? "e-" : "e+") + (size < 10 ? "0" : "") + size;
  }

  private static String special(double value) {
    return sign(value) + (Double.isNaN(value) ? "nan" : "inf");
  }

  private static String sign(double value) {
    return Double.doubleToRawLongBits(value) < 0 ? "-" : "";
  }
}
