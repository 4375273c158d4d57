package io.baton.node.keystats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.keystats.HeavyHitters.Hitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class HeavyHittersTest {
  @Property(tries = 50, seed = "1")
  void namesWithAFewPercentStandOutFromAnyNumberOfOthers(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var sketch = new HeavyHitters();
    Map<String, Long> truth = new HashMap<>();
    for (int i = 0; i < 5000; i++) {
      String name = random.nextInt(10) == 0 ? "hot" + random.nextInt(3) : "cold" + random.nextInt();
      byte[] bytes = (" " + name).getBytes(UTF_8);
      sketch.add(0, bytes, 1, name.length(), 7);
      truth.merge(name, 7L, Long::sum);
    }

    for (Hitter hitter : sketch.top(3)) {
      String name = new String(hitter.name().toArray(), UTF_8);
      assertThat(name).startsWith("hot");
      assertThat(hitter.weight()).isBetween(truth.get(name) * 9 / 10, truth.get(name));
    }
  }

  @Test
  void longNamesAreCutButNotConfused() {
    var sketch = new HeavyHitters();
    for (String ending : List.of("a", "a", "b")) {
      byte[] name = ("x".repeat(1000) + ending).getBytes(UTF_8);
      sketch.add(0, name, 0, name.length, 1);
    }

    assertThat(sketch.top(5)).extracting(Hitter::weight).containsExactly(2L, 1L);
    assertThat(sketch.top(1).getFirst().name().length()).isEqualTo(HeavyHitters.MAX_NAME_BYTES);
  }
}
