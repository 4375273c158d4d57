package io.baton.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  private static final Map<String, String> AS_REGEX =
      new TreeMap<>(
          Map.of(
              "a", "a", "b", "b", "*", ".*", "?", ".", "\\*", "\\*", "[ab]", "[ab]", "[^a]", "[^a]",
              "[c-b]", "[b-c]"));

  @Provide
  Arbitrary<List<String>> elements() {
    return Arbitraries.of(AS_REGEX.keySet()).list().ofMaxSize(6);
  }

  @Property(seed = "1", tries = 5000)
  void matchesWhatTheSameRegularExpressionMatches(
      @ForAll("elements") List<String> elements,
      @ForAll @Chars({'a', 'b', 'c', '*'}) @StringLength(max = 7) String text) {
    String regex = elements.stream().map(AS_REGEX::get).collect(joining());

    assertThat(glob(String.join("", elements)).matches(text)).isEqualTo(text.matches(regex));
  }

  @Property(seed = "2")
  void anyBytesMatchThemselvesOnceEscaped(@ForAll byte[] text) {
    byte[] pattern = new byte[2 * text.length];
    for (int i = 0; i < text.length; i++) {
      pattern[2 * i] = '\\';
      pattern[2 * i + 1] = text[i];
    }

    assertThat(new Glob(pattern).matches(text)).isTrue();
    assertThat(new Glob(pattern).matches(Arrays.copyOf(text, text.length + 1))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "[ab,b,true",
    "[,a,false",
    "[],],false",
    "[^],a,true",
    "[\\]],],true",
    "[a-,-,true",
    "a\\,a\\,true",
    "A,a,false"
  })
  void anUnfinishedPatternStillHasAMeaning(String pattern, String text, boolean matches) {
    assertThat(glob(pattern).matches(text)).isEqualTo(matches);
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void manyStarsDoNotTakeExponentialTime() {
    assertThat(glob("a*".repeat(500) + "b").matches("a".repeat(5000))).isFalse();
  }

  private static Glob glob(String pattern) {
    return new Glob(pattern.getBytes(UTF_8));
  }

  @Test
  void onlyATagOrKeyThatIsSpelledOutFixesTheSlot() {
    for (String fixed : List.of("b", "{b}*", "x{b}[yz]{c}")) {
      assertThat(new Glob(fixed.getBytes(UTF_8)).slot()).as(fixed).hasValue(3300);
    }
    for (String open : List.of("b*", "*{b}", "{b*}", "{}{b}*", "?{b}", "\\{b}*", "{b\\}*")) {
      assertThat(new Glob(open.getBytes(UTF_8)).slot()).as(open).isEmpty();
    }
  }
}
