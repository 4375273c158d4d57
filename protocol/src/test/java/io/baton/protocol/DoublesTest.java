package io.baton.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoublesTest {
  @ParameterizedTest
  @CsvSource({
    "5., 5, 5",
    "-0, -0, -0",
    ".1, 0.1, 0.10000000000000001",
    "1e17, 100000000000000000, 1e+17",
    "4611686018427388928, 4611686018427389000, 4.6116860184273889e+18",
    "9.3e18, 9.3e+18, 9.3e+18",
    "1e23, 99999999999999990000000, 9.9999999999999992e+22",
    "0.000001, 0.000001, 9.9999999999999995e-07",
    "0.00001234, 1.234e-5, 1.234e-05",
    "123456.789012345678, 1.2345678901234567e+5, 123456.78901234567",
    "5e-324, 5e-324, 4.9406564584124654e-324",
    "-INF, -inf, -inf",
    "+infinity, inf, inf"
  })
  void printsAsValkeyDoes(String text, String usual, String seventeenDigits) {
    assertThat(Doubles.format(parse(text))).isEqualTo(usual);
    assertThat(Doubles.formatSeventeenDigits(parse(text))).isEqualTo(seventeenDigits);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", " 1", "1 ", "1e", "1d", "1..", "nan", "0x10", "1e400", "1e-400"})
  void refusesWhatIsNoScore(String text) {
    assertThat(parse(text)).isNaN();
  }

  @Test
  void whatIsPrintedReadsBackUnchanged() {
    Random random = new Random(1);
    for (int i = 0; i < 50_000; i++) {
      double value =
          i % 2 == 0 ? Double.longBitsToDouble(random.nextLong()) : random.nextInt() / 1000.0;
      if (!Double.isNaN(value)) {
        assertThat(parse(Doubles.format(value))).isEqualTo(value);
      }
    }
  }

  private static double parse(String text) {
    return Doubles.parse(text.getBytes(US_ASCII), 0, text.length());
  }
}
