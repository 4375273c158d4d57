package io.baton.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WordsTest {
  @Test
  void blanksSeparateWordsExceptInsideQuotes() {
    assertThat(split(" \tset  'a b'\t\"c d\" \"\"\r\n")).containsExactly("set", "a b", "c d", "");
    assertThat(split(" \r\n")).isEmpty();
  }

  @Test
  void quotedPartsJoinWhatTouchesThem() {
    assertThat(split("a\"b c\"d'e'")).containsExactly("ab cde");
  }

  @Test
  void doubleQuotesKnowEscapes() {
    assertThat(split("\"\\n\\r\\t\\b\\a\\x41\\xff\\xZ1\\q\\\"\\\\\""))
        .containsExactly("\n\r\t\b\007A\377xZ1q\"\\");
  }

  @Test
  void singleQuotesEscapeOnlyThemselves() {
    assertThat(split("'a\\'b\\n' c\\n")).containsExactly("a'b\\n", "c\\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"a", "'a", "\"a\\", "\"a\\\"", "a\"", "\"\\x4"})
  void unclosedQuoteIsRefused(String line) {
    assertThatIllegalArgumentException().isThrownBy(() -> split(line));
  }

  @Property(seed = "1", tries = 200)
  void anyBytesSurviveQuoting(@ForAll @Size(max = 5) List<@Size(max = 20) byte[]> words) {
    String line =
        words.stream()
            .map(word -> '"' + HexFormat.of().withPrefix("\\x").formatHex(word) + '"')
            .collect(Collectors.joining(" "));

    assertThat(Words.split(line.getBytes(ISO_8859_1), 0, line.length()))
        .containsExactlyElementsOf(words);
  }

  @Property(seed = "1")
  void bytesOutsideTheRangeAreNeverRead(
      @ForAll @Chars({'a', '4', 'x', ' ', '\\', '"', '\''}) String line) {
    for (String border : List.of("\"", "'", "4")) {
      assertThat(outcome(border + line + border, 1, 1 + line.length()))
          .isEqualTo(outcome(line, 0, line.length()));
    }
  }

  private static String outcome(String text, int from, int to) {
    try {
      return split(text, from, to).toString();
    } catch (IllegalArgumentException e) {
      return e.getMessage();
    }
  }

  private static List<String> split(String line) {
    return split(line, 0, line.length());
  }

  private static List<String> split(String text, int from, int to) {
    return Words.split(text.getBytes(ISO_8859_1), from, to).stream()
        .map(word -> new String(word, ISO_8859_1))
        .toList();
  }
}
