package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestParserTest {
  private static final int MAX_BULK = 1 << 20;

  @Property(seed = "1", tries = 300)
  void readsRequestsHoweverTheyAreCut(
      @ForAll @Size(max = 6) List<@Size(max = 12) List<byte[]>> requests,
      @ForAll @IntRange(min = 1, max = 40) int step)
      throws ProtocolException {
    StringBuilder wire = new StringBuilder();
    requests.forEach(request -> wire.append(new String(RespWriter.encode(request), ISO_8859_1)));

    assertThat(parse(wire.toString(), step))
        .isEqualTo(
            requests.stream()
                .map(request -> request.stream().map(a -> new String(a, ISO_8859_1)).toList())
                .toList());
  }

  @Property(seed = "2", tries = 5000)
  void garbageHasTheSameOutcomeHoweverItIsCut(
      @ForAll @Chars({'*', '$', '\r', '\n', '0', '1', '2', '-', '"'}) @StringLength(max = 30)
          String garbage) {
    String wire = "*1\r\n$1\r\na\r\n*" + garbage;
    assertThat(outcome(wire, 1)).isEqualTo(outcome(wire, wire.length()));
  }

  @Test
  void readsInlineRequestsWithEitherLineEnding() throws ProtocolException {
    assertThat(parse("SET k \"a b\"\r\n\r\nPING\n", 3))
        .containsExactly(List.of("SET", "k", "a b"), List.of(), List.of("PING"));
  }

  @Test
  void waitsForTheBytesOfAHugeDeclaredCount() throws ProtocolException {
    assertThat(parse("*2147483647\r\n$1000000\r\nabc", 100)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      quoteCharacter = '`',
      value = {
        "*x~ = invalid multibulk length",
        "*2147483648~ = invalid multibulk length",
        "*1~x = expected '$', got 'x'",
        "*1~$-1~ = invalid bulk length",
        "*1~$01~ = invalid bulk length",
        "*1~$1048577~ = invalid bulk length",
        "*1~$1~abc = invalid CRLF in request",
        "GET \"a~ = unbalanced quotes in request"
      })
  void namesWhatIsMalformed(String wire, String message) {
    assertThatThrownBy(() -> parse(wire.replace("~", "\r\n"), 1)).hasMessage(message);
  }

  @Test
  void refusesALineThatNeverEnds() {
    String endless = "1".repeat(RequestParser.MAX_LINE_BYTES + 3);
    assertThat(outcome(endless, 1)).isEqualTo("too big inline request");
    assertThat(outcome("*" + endless, 1)).isEqualTo("too big mbulk count string");
    assertThat(outcome("*1\r\n$" + endless, 1)).isEqualTo("too big bulk count string");
  }

  private static String outcome(String wire, int step) {
    try {
      return parse(wire, step).toString();
    } catch (ProtocolException e) {
      return e.getMessage();
    }
  }

  private static List<List<String>> parse(String wire, int step) throws ProtocolException {
    byte[] bytes = wire.getBytes(ISO_8859_1);
    RequestParser parser = new RequestParser(MAX_BULK);
    InputBuffer input = new InputBuffer(0);
    Request request = new Request();
    List<List<String>> requests = new ArrayList<>();
    for (int at = 0; at < bytes.length; at += step) {
      input.append(bytes, at, Math.min(step, bytes.length - at));
      int end;
      while ((end = parser.parse(input.array(), input.start(), input.end(), request)) >= 0) {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < request.count(); i++) {
          words.add(new String(request.array(), request.offset(i), request.length(i), ISO_8859_1));
        }
        requests.add(words);
        input.consumeTo(end);
      }
    }
    return requests;
  }
}
