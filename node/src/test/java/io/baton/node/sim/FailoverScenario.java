package io.baton.node.sim;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.runtime.FaultPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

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
    // By then the replicas are in sync.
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

  /** Gives a list that grows by each wanted fault point that one of the nodes reaches. */
  static List<FaultPoint> pointsReached(Predicate<FaultPoint> wanted, List<SimNode> nodes) {
    List<FaultPoint> reached = new ArrayList<>();
    for (SimNode node : nodes) {
      node.watch(
          point -> {
            if (wanted.test(point)) {
              reached.add(point);
            }
          });
    }
    return reached;
  }

  private Shard shard(String name, int replicas) {
    return Shard.of(sim, name, replicas, Story.SETTINGS);
  }
}
