package io.baton.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LongDoubleTest {
  /** The sums are those that Valkey 9.1 gives on x86. */
  @ParameterizedTest
  @CsvSource({
    "0.1, 0.2, 0.3",
    "10.50, 0.1, 10.6",
    "5.0e3, 2.0e2, 5200",
    "5.5, 1000.1, 1005.59999999999999998",
    "16.1, 1e30, 1000000000000000000024696061952",
    "0, -1e-30, 0",
    "0, 1e-4940, 0",
    "5., +.5, 5.5",
    "0x10, 0X1.8P1, 19",
    "0e99999999999, -0, 0",
    "18446744073709551616, 1, 18446744073709551616",
    "18446744073709551616, 3, 18446744073709551620"
  })
  void addsWithValkeysDigits(String first, String second, String sum) {
    assertThat(LongDouble.parse(first).plus(LongDouble.parse(second)).format()).isEqualTo(sum);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ".",
        "-",
        " 1",
        "1 ",
        "1e",
        "e1",
        "1f",
        "1,5",
        "nan",
        "0x",
        "1e5000",
        "1e-5000",
        "1e99999999999"
      })
  void refusesWhatIsNoNumberOrOutOfRange(String text) {
    assertThatThrownBy(() -> LongDouble.parse(text)).isInstanceOf(NumberFormatException.class);
  }

  @ParameterizedTest
  @CsvSource({"inf, 1", "Infinity, -INF", "1e4932, 1e4932"})
  void aSumMayNotBeFinite(String first, String second) {
    assertThat(LongDouble.parse(first).plus(LongDouble.parse(second)).isFinite()).isFalse();
  }

  @Property(seed = "1")
  void everyLongIsExact(@ForAll long value) {
    assertThat(LongDouble.parse(Long.toString(value)).format()).isEqualTo(Long.toString(value));
  }

  @Property(seed = "2")
  void aDecimalIsReadToSixtyFourBits(
      @ForAll long digits, @ForAll @IntRange(min = -40, max = 400) int exponent) {
    BigDecimal exact = new BigDecimal(digits + "e" + exponent);
    BigDecimal read = new BigDecimal(LongDouble.parse(digits + "e" + exponent).format());

    BigDecimal tolerance = exact.abs().divide(BigDecimal.TWO.pow(64)).add(new BigDecimal("5e-18"));
    assertThat(read.subtract(exact).abs()).isLessThanOrEqualTo(tolerance);
  }
}
