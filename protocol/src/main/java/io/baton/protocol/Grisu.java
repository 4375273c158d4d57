package io.baton.protocol;

import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * Finds decimal digits that read back as a given double, by Loitsch's Grisu2. Valkey prints these,
 * and for about one double in a thousand they are not the shortest ones, which Java would print.
 */
final class Grisu {
  /** The number {@code digits} × 10^{@code exponent}. */
  record Decimal(long digits, int exponent) {}

  /** 10^{@code decimal} is about {@code bits} × 2^{@code binary}, with the top bit set. */
  private record Power(int decimal, long bits, int binary) {}

  private static final int FIRST_POWER = -348;
  private static final int POWER_STEP = 8;
  private static final Power[] POWERS =
      IntStream.iterate(FIRST_POWER, n -> n < -FIRST_POWER, n -> n + POWER_STEP)
          .mapToObj(Grisu::powerOfTen)
          .toArray(Power[]::new);

  // A scaled number has this many bits after its point.
  private static final int MIN_FRACTION_BITS = 32;
  private static final int MAX_FRACTION_BITS = 60;

  private static final long HIDDEN_BIT = 1L << 52;
  private static final int EXPONENT_BIAS = 1075;

  private Grisu() {}

  /** Only for a finite value above zero. */
  static Decimal decimalOf(double value) {
    long raw = Double.doubleToRawLongBits(value);
    int biased = (int) (raw / HIDDEN_BIT);
    long significand = raw % HIDDEN_BIT + (biased == 0 ? 0 : HIDDEN_BIT);
    int shift = Long.numberOfLeadingZeros(significand);
    long exact = significand << shift;
    int exponent = Math.max(biased, 1) - EXPONENT_BIAS - shift;

    // Whatever lies less than halfway to a neighbouring double reads back as this one.
    long halfGap = 1L << (shift - 1);
    Power scale = scaleFor(exponent);
    long high = times(exact + halfGap, scale) - 1;
    long low = times(exact - (significand == HIDDEN_BIT ? halfGap / 2 : halfGap), scale) + 1;
    Decimal scaled =
        shortestBelow(high, high - low, high - times(exact, scale), fractionBits(exponent, scale));
    return new Decimal(scaled.digits(), scaled.exponent() - scale.decimal());
  }

  /** Takes the digits of {@code high} until what is left of it is within the slack. */
  private static Decimal shortestBelow(long high, long slack, long toExact, int fractionBits) {
    long one = 1L << fractionBits;
    long whole = high >>> fractionBits;
    long fraction = high & (one - 1);
    int exponent = 9;
    for (long unit = 1_000_000_000; unit > 0; unit /= 10, exponent--) {
      long rest = ((whole % unit) << fractionBits) + fraction;
      if (!isBelow(slack, rest)) {
        return new Decimal(
            whole / unit - stepsDown(rest, unit << fractionBits, slack, toExact), exponent);
      }
    }
    long digits = whole;
    for (long factor = 10; ; factor *= 10, exponent--) {
      digits = digits * 10 + ((fraction * 10) >>> fractionBits);
      fraction = (fraction * 10) & (one - 1);
      if (isBelow(fraction, slack * factor)) {
        return new Decimal(
            digits - stepsDown(fraction, one, slack * factor, toExact * factor), exponent);
      }
    }
  }

  /** By how much the last digit can fall, while it nears the exact value and stays in the slack. */
  private static int stepsDown(long rest, long step, long slack, long toExact) {
    int steps = 0;
    for (long at = rest;
        isBelow(at, toExact)
            && !isBelow(slack - at, step)
            && (isBelow(at + step, toExact) || isBelow(at + step - toExact, toExact - at));
        at += step) {
      steps++;
    }
    return steps;
  }

  /** Two neighbouring powers may both fit. The first guess decides, and must be Valkey's. */
  private static Power scaleFor(int exponent) {
    int index = ((int) (-(exponent + POWERS.length) * Math.log10(2)) - FIRST_POWER) / POWER_STEP;
    while (fractionBits(exponent, POWERS[index]) > MAX_FRACTION_BITS) {
      index++;
    }
    while (fractionBits(exponent, POWERS[index]) < MIN_FRACTION_BITS) {
      index--;
    }
    return POWERS[index];
  }

  private static int fractionBits(int exponent, Power scale) {
    return -(exponent + scale.binary() + Long.SIZE);
  }

  /** The upper half of the product, rounded. */
  private static long times(long bits, Power scale) {
    return Math.unsignedMultiplyHigh(bits, scale.bits()) + ((bits * scale.bits()) >>> 63);
  }

  private static boolean isBelow(long unsigned, long limit) {
    return Long.compareUnsigned(unsigned, limit) < 0;
  }

  private static Power powerOfTen(int decimal) {
    int point = 2048;
    BigInteger one = BigInteger.ONE.shiftLeft(point);
    BigInteger power = BigInteger.TEN.pow(Math.abs(decimal));
    BigInteger fixed = decimal < 0 ? one.divide(power) : one.multiply(power);
    int dropped = fixed.bitLength() - Long.SIZE;
    long bits = fixed.shiftRight(dropped).longValue() + (fixed.testBit(dropped - 1) ? 1 : 0);
    return new Power(decimal, bits, dropped - point);
  }
}
