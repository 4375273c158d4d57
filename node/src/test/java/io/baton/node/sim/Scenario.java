package io.baton.node.sim;

import io.baton.simulator.ClientMachine;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A scripted test in a simulation of its own, whose trace is printed if the test fails. */
abstract class Scenario {
  final Simulation sim = new Simulation(Long.getLong("baton.seed", 1), Set.of());
  final ClientMachine app = sim.clientMachine("app");

  @RegisterExtension
  final AfterEachCallback end =
      context -> {
        if (context.getExecutionException().isPresent()) {
          System.out.println(context.getDisplayName() + "\n" + String.join("\n", sim.trace()));
        }
        sim.close();
      };

  /** Sets the keys prefix0, prefix1 and so on to values of this size. */
  static void fill(SimNode node, String prefix, int keys, int valueBytes) {
    String value = "v".repeat(valueBytes);
    IntStream.range(0, keys).forEach(i -> node.run("SET", prefix + i, value));
  }
}
