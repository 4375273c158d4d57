package io.baton.controller.sim.random;

import java.util.List;
import java.util.random.RandomGenerator;

/** Choices from the simulation's seed. */
record Dice(RandomGenerator random) {
  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  <T> T pickOther(List<T> choices, T excluded) {
    return pick(choices.stream().filter(choice -> !choice.equals(excluded)).toList());
  }
}
