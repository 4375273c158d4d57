package io.baton.lua.vm;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    if ((double) whole == value && whole != 0 && !keepZeros) {
      String plain = Long.toString(whole);
      if (plain.length() <= Math.min(digits, EXACT_DIGITS)) {
        return plain;
      }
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
    if (isShortInteger(text)) {
      return new Num((double) Long.parseLong(text));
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

  private static boolean isShortInteger(String text) {
    if (text.isEmpty() || text.length() > EXACT_DIGITS) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return true;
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
