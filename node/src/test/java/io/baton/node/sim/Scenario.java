package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.data.Database;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.store.Store;
import io.baton.store.digest.Digest;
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

  /** Differs between nodes whose keys do. */
  static long digestOf(SimNode node) {
    Digest digest = new Digest(0);
    for (Database database : node.latestNode().dataset().databases()) {
      long cursor = 0;
      do {
        cursor =
            database.keyspace().scan(cursor, 1000, entry -> digest.add(database.index(), entry));
      } while (cursor != 0);
    }
    return digest.value();
  }

  /** Runs a command that arrives in parts, as a long one does on a real network. */
  void sendOverNetwork(SimNode node, String line, Object... arguments) {
    assertThat(app.connect(node).call(line, arguments))
        .doesNotStartWith("-")
        .isNotEqualTo(Answer.CLOSED);
  }

  static Store storeOf(SimNode node) {
    return node.latestNode().dataset().store();
  }

  /** Text in which every part differs from every other. */
  static String distinctText(int length) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; text.length() < length; i++) {
      text.append(i).append(',');
    }
    return text.substring(0, length);
  }

  /** Sets the keys prefix0, prefix1 and so on to values of this size. */
  static void fill(SimNode node, String prefix, int keys, int valueBytes) {
    String value = "v".repeat(valueBytes);
    IntStream.range(0, keys).forEach(i -> node.run("SET", prefix + i, value));
  }
}
