package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.baton.node.sim.Simulation;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two proxies and a gateway among changes and faults, all drawn from a seed. */
class RandomProxyTest {
  private static final int USUAL_SEEDS = 40;

  @Test
  void noCommandRunsTwiceAndPlannedChangesGoUnnoticed() {
    Long only = Long.getLong("baton.seed");
    (only == null ? LongStream.range(0, USUAL_SEEDS) : LongStream.of(only))
        .forEach(RandomProxyTest::play);
  }

  @Test
  @Tag("long")
  void theSameHoldsForManySeeds() {
    long first = Long.getLong("baton.seed", USUAL_SEEDS);
    LongStream.range(first, first + Long.getLong("baton.seeds", 10_000))
        .parallel()
        .forEach(RandomProxyTest::play);
  }

  /** A slot's new primary hands over at once, and its successor holds messages back. */
  @Test
  void aMessageThatASynchronousPrimaryHoldsBackComesOnce() {
    assertThatCode(() -> play(5764)).doesNotThrowAnyException();
  }

  @Test
  void aSeedRepeatsExactly() {
    assertThat(play(1)).isEqualTo(play(1));
  }

  private static List<String> play(long seed) {
    try (var sim = new Simulation(seed, Set.of())) {
      try {
        new ProxyRun(sim, /* clustered= */ seed % 4 != 3).play();
        return sim.trace();
      } catch (RuntimeException | AssertionError e) {
        System.out.println(String.join("\n", sim.trace()));
        throw new AssertionError("Seed " + seed + " fails; replay it with -Dbaton.seed=" + seed, e);
      }
    }
  }
}
