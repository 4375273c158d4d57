package io.baton.lua;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.lua.vm.NumberText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The quick ways to print and read a number agree with exact arithmetic. */
class NumbersTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void printingRoundsTheExactValueOnce() {
    for (int i = 0; i < 100_000; i++) {
      int digits = random.nextInt(1, 16);
      // Short decimals that end in 5 lie within a hair of a tie.
      double value =
          new BigDecimal(
                  random.nextLong((long) Math.pow(10, random.nextInt(1, digits + 2))) * 10 + 5)
              .movePointLeft(random.nextInt(1, 20))
              .doubleValue();
      BigDecimal exact = new BigDecimal(value, new MathContext(digits, RoundingMode.HALF_EVEN));
      int exponent = exact.precision() - exact.scale() - 1;
      String printed = NumberText.general(-value, digits, false);
      if (exponent >= -4 && exponent < digits) {
        assertThat(printed).isEqualTo("-" + exact.stripTrailingZeros().toPlainString());
      } else {
        assertThat(printed).contains("e");
      }
    }
  }

  @Test
  void readingGivesTheNearestDouble() {
    for (int i = 0; i < 100_000; i++) {
      String text =
          new BigDecimal(random.nextLong() >> random.nextInt(Long.SIZE))
              .movePointLeft(random.nextInt(18))
              .toPlainString();
      assertThat(NumberText.parse(text).value()).isEqualTo(Double.parseDouble(text));
    }
  }
}
