package io.baton.node.sim;

import io.baton.node.sim.SimCluster.Shard;
import java.util.ArrayList;
import java.util.List;

/** Shards a to e, of which a has two replicas, b has one, and the others have none. */
abstract class FailoverScenario extends Scenario {
  static final int NODE_TIMEOUT_MILLIS = Story.NODE_TIMEOUT_MILLIS;

  /** A key of shard a. */
  static final String KEY = "{06S}key";

  final SimCluster cluster =
      new SimCluster(
          sim, List.of(shard("a", 2), shard("b", 1), shard("c", 0), shard("d", 0), shard("e", 0)));
  final SimNode primary = cluster.primaries().getFirst();
  final SimNode replica = cluster.machinesOf(primary).get(1);
  final SimNode sibling = cluster.machinesOf(primary).get(2);
  final SimNode otherPrimary = cluster.primaries().get(1);
  final SimNode otherReplica = cluster.machinesOf(otherPrimary).get(1);
  final List<SimNode> loners = cluster.primaries().subList(2, 5);

  FailoverScenario() {
    primary.run("SET", KEY, 0);
    // By then the replicas are witnesses.
    sim.runFor(200);
  }

  static boolean leads(SimNode node) {
    return node.info("role").equals("master");
  }

  void awaitPromotion(SimNode node) {
    sim.pollUntil(node + " leads", () -> leads(node));
  }

  void awaitCalm() {
    sim.pollUntil("the cluster is calm", () -> cluster.isInStep() && cluster.agreesOnOwners());
  }

  /** Gives a list that grows by each line with this text that one of the nodes logs. */
  static List<String> linesWith(String text, List<SimNode> nodes) {
    List<String> lines = new ArrayList<>();
    for (SimNode node : nodes) {
      node.readLog(
          line -> {
            if (line.contains(text)) {
              lines.add(line);
            }
          });
    }
    return lines;
  }

  private Shard shard(String name, int replicas) {
    return Shard.of(sim, name, replicas, Story.SETTINGS);
  }
}
