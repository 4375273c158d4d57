package io.baton.controller.sim.random;

import io.baton.node.sim.Job;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.SlotSet;

/** What must be true once the faults are over. */
record FinalInspection(Simulation sim, SimCluster cluster, Verdict verdict) {
  void awaitRecovery() {
    sim.pollUntil(
        "no node is taken for failed",
        () ->
            cluster.nodes().stream()
                .noneMatch(node -> node.call("CLUSTER NODES").contains("fail")));
    sim.pollUntil("every job has ended", () -> !cluster.hasOpenJob());
    sim.pollUntil("replicas are in step", cluster::isInStep);
    sim.pollUntil("all agree on the owners", cluster::agreesOnOwners);
    sim.pollUntil(
        "every slot serves", () -> cluster.primaries().stream().allMatch(this::servesItsSlots));
  }

  void checkJobs() {
    for (SimNode node : cluster.primaries()) {
      for (Job job : node.jobs()) {
        if (job.state().equals("failed") && job.message().isBlank()) {
          verdict.violated(Invariant.THE_CLUSTER_RECOVERS, "a job failed for no reason: " + job);
        }
      }
    }
  }

  void checkCopies() {
    for (Shard shard : cluster.shards()) {
      sim.pollUntil("replicas are in step", shard::isInStep);
      new CopyCheck(sim, verdict)
          .check(shard.primary(), shard.replicas(), ownedBy(shard.primary()));
    }
  }

  /** Moves the slot of some keys, which the caller reads afterwards. */
  void moveOnceMore() {
    var dice = new Dice(sim.random());
    SlotSet slot = SlotSet.of(dice.pick(Key.SLOTS));
    SimNode source =
        cluster.primaries().stream()
            .filter(p -> ownedBy(p).intersects(slot))
            .findAny()
            .orElseThrow();
    String reply = cluster.migrate(source, slot, dice.pickOther(cluster.primaries(), source));
    awaitRecovery();
    if (!reply.equals("OK")) {
      verdict.violated(Invariant.A_FURTHER_CHANGE_SUCCEEDS, reply);
    } else if (!source.jobs().getFirst().state().equals("success")) {
      verdict.violated(Invariant.A_FURTHER_CHANGE_SUCCEEDS, source.jobs().getFirst().toString());
    }
  }

  private SlotSet ownedBy(SimNode primary) {
    return cluster.ownersSeenBy(primary).get(primary);
  }

  /** A write that changes nothing shows that reads and writes both get through. */
  private boolean servesItsSlots(SimNode primary) {
    return Key.in(ownedBy(primary)).stream()
        .allMatch(key -> primary.call("DEL", key.name() + "-absent").equals("0"));
  }
}
