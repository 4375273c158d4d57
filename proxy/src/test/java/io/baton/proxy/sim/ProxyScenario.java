package io.baton.proxy.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.SimClient;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A proxy before three shards with a replica each. The trace is printed if a test fails. */
abstract class ProxyScenario {
  static final String[] SETTINGS = {
    "cluster-node-timeout 1500",
    "cluster-require-full-coverage no",
    "cluster-allow-replica-migration no",
    "repl-diskless-sync-delay 0",
    "notify-keyspace-events E$",
    "save ''"
  };

  final Simulation sim = new Simulation(Long.getLong("baton.seed", 1), Set.of());
  final ClientMachine app = sim.clientMachine("app");
  final SimCluster cluster =
      new SimCluster(
          sim, Stream.of("x", "y", "z").map(name -> Shard.of(sim, name, 1, SETTINGS)).toList());

  /** It has the keys b and f, and database 3. The key c is the second's, and a the third's. */
  final SimNode first = cluster.primaries().getFirst();

  final SimNode second = cluster.primaries().get(1);
  final SimNode firstReplica = cluster.shards().getFirst().replicas().getFirst();
  final SimFront proxy = SimFront.proxy("proxy", sim, cluster.primaries().reversed());
  final SimClient client = app.connect(proxy);

  @RegisterExtension
  final AfterEachCallback end =
      context -> {
        if (context.getExecutionException().isPresent()) {
          System.out.println(context.getDisplayName() + "\n" + String.join("\n", sim.trace()));
        }
        sim.close();
      };

  ProxyScenario() {
    // By then the replicas are in sync.
    sim.runFor(200);
  }

  void startMove(String key) {
    assertThat(cluster.migrate(first, SlotSet.of(KeySlot.of(key.getBytes(UTF_8))), second))
        .isEqualTo("OK");
  }

  void move(String key) {
    startMove(key);
    sim.pollUntil("the move ends", () -> !cluster.hasOpenJob());
  }

  void awaitPromotion(SimNode replica) {
    sim.pollUntil(replica + " leads", () -> replica.info("role").equals("master"));
  }
}
