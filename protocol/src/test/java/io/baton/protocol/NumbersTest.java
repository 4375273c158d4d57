package io.baton.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
  @Property(seed = "1")
  void writesAndReadsEveryLongAsJavaDoes(@ForAll long value) {
    byte[] bytes = new byte[Numbers.MAX_LONG_LENGTH + 1];
    int end = Numbers.format(value, bytes, 1);

    assertThat(new String(bytes, 1, end - 1, US_ASCII)).isEqualTo(Long.toString(value));
    assertThat(Numbers.parseLong(bytes, 1, end - 1)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-",
        "-0",
        "+1",
        "01",
        " 1",
        "1 ",
        "1.0",
        "9223372036854775808",
        "-9223372036854775809",
        "92233720368547758070"
      })
  void refusesAnyOtherSpelling(String text) {
    byte[] bytes = text.getBytes(US_ASCII);
    assertThatThrownBy(() -> Numbers.parseLong(bytes, 0, bytes.length))
        .isInstanceOf(NumberFormatException.class);
  }
}
