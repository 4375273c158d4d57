package io.baton.lua;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each line of behaviour.txt is a chunk and what it gives. Verify asks a real Valkey the same. */
class BehaviourTest {
  static Stream<String> examples() throws IOException {
    try (var in = BehaviourTest.class.getResourceAsStream("behaviour.txt")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"));
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void givesTheSameResultHoweverOftenItIsPaused(String example) {
    String[] parts = example.split(" --> ?", -1);
    String source = "return tostring((function(...) " + parts[0] + " end)())";

    assertThat(new Sandbox().run(source)).as(parts[0]).isEqualTo(parts[1]);
    assertThat(new Sandbox().run(source, 2)).as(parts[0]).isEqualTo(parts[1]);
  }
}
