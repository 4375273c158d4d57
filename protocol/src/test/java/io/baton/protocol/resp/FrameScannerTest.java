package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class FrameScannerTest {
  private static final List<String> SIMPLE =
      List.of(
          "+OK\r\n",
          "-ERR 5 - x\r\n",
          ":-12\r\n",
          "_\r\n",
          ",1.5\r\n",
          "$-1\r\n",
          "*-1\r\n",
          "$0\r\n\r\n",
          "$4\r\n*9\r\n\r\n",
          "=6\r\ntxt:\n$\r\n");

  @Property(seed = "1")
  void framesEndWhereTheyShouldHoweverTheStreamIsCut(@ForAll long seed) {
    var random = new Random(seed);
    var stream = new StringBuilder();
    List<Integer> expected = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      stream.append(random.nextInt(8) == 0 ? "GET key\n" : value(random, 3));
      expected.add(stream.length());
    }
    byte[] bytes = stream.toString().getBytes(UTF_8);

    var scanner = new FrameScanner();
    List<Integer> ends = new ArrayList<>();
    for (int at = 0; at < bytes.length; ) {
      int to = Math.min(bytes.length, at + 1 + random.nextInt(12));
      int end = scanner.scan(bytes, at, to);
      assertThat(scanner.isBetweenFrames()).isEqualTo(end != FrameScanner.INCOMPLETE);
      at = end == FrameScanner.INCOMPLETE ? to : end;
      if (end != FrameScanner.INCOMPLETE) {
        ends.add(end);
      }
    }

    assertThat(ends).isEqualTo(expected);
  }

  private static String value(Random random, int depth) {
    if (depth == 0 || random.nextBoolean()) {
      return SIMPLE.get(random.nextInt(SIMPLE.size()));
    }
    char type = "*~>%|".charAt(random.nextInt(5));
    int size = random.nextInt(4);
    int values = type == '%' ? 2 * size : type == '|' ? 2 * size + 1 : size;
    var text = new StringBuilder().append(type).append(size).append("\r\n");
    for (int i = 0; i < values; i++) {
      text.append(value(random, depth - 1));
    }
    return text.toString();
  }
}
