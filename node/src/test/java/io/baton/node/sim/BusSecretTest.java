package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The secret's handshake and the nodes' logins, through a move and a crash. */
class BusSecretTest {
  private static final String[] SETTINGS = {
    "cluster-bus-secret ours",
    "primaryauth any",
    "cluster-node-timeout 2000",
    "repl-diskless-sync-delay 0"
  };

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void aClusterMovesSlotsAndFailsOverAsItDoesWithout(long seed) {
    try (var sim = new Simulation(seed, Set.of())) {
      var cluster =
          new SimCluster(
              sim, Stream.of("a", "b", "c").map(name -> Shard.of(sim, name, 1, SETTINGS)).toList());
      SimNode source = cluster.primaries().getFirst();
      Shard target = cluster.shards().getLast();
      source.run("SET b value");
      cluster.migrate(source, SlotSet.of(3300), target.primary());
      sim.pollUntil("the key has moved", () -> !cluster.hasOpenJob() && target.isInStep());

      target.primary().crash();
      SimNode successor = target.replicas().getFirst();
      sim.pollUntil("the replica serves", () -> successor.call("GET b").contains("value"));
      target.primary().start();
      sim.pollUntil("the old primary follows", () -> target.primary().isInStepWith(successor));
      assertThat(cluster.agreesOnOwners()).isTrue();
    }
  }

  @Test
  void membersCountAsUnauthenticatedUntilAllTheirLinksHaveProvedTheSecret() {
    try (var sim = new Simulation(1, Set.of())) {
      List<SimNode> nodes =
          new SimCluster(sim, List.of(Shard.of(sim, "a", 0), Shard.of(sim, "b", 0))).nodes();
      nodes.forEach(node -> node.run("CONFIG SET cluster-bus-secret ours"));
      assertThat(nodes.getFirst().call("CLUSTER INFO")).contains("_unauthenticated:1");

      nodes.getFirst().cutFrom(nodes.getLast());
      sim.runFor(1000);

      assertThat(nodes.getFirst().call("CLUSTER NODES")).doesNotContain("disconnected");
      assertThat(nodes.getFirst().call("CLUSTER INFO")).contains("_unauthenticated:0");
    }
  }
}
