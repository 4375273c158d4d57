package io.baton.controller.sim.random;

import io.baton.node.sim.Job;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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
      SlotSet owned = ownedBy(shard.primary());
      contentOf(shard.primary(), owned); // Finds stray keys in a shard without replicas too.
      for (SimNode replica : shard.replicas()) {
        replica.run("READONLY");
        sim.pollUntil(
            "both are read at one instant", () -> compare(shard.primary(), replica, owned));
      }
    }
  }

  /** Returns false if a node held a command, since a key may have expired meanwhile. */
  private boolean compare(SimNode primary, SimNode replica, SlotSet owned) {
    long began = sim.clock().millis();
    Map<String, String> content = contentOf(primary, owned);
    Map<String, String> copy = contentOf(replica, owned);
    boolean atOnce = sim.clock().millis() == began;
    if (atOnce && !copy.equals(content)) {
      verdict.violated(
          Invariant.REPLICAS_EQUAL_THEIR_PRIMARIES,
          replica + " has " + copy + ", and its primary " + content);
    }
    return atOnce;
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
      verdict.violated(Invariant.A_FURTHER_MOVE_SUCCEEDS, reply);
    } else if (!source.jobs().getFirst().state().equals("success")) {
      verdict.violated(Invariant.A_FURTHER_MOVE_SUCCEEDS, source.jobs().getFirst().toString());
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

  private Map<String, String> contentOf(SimNode node, SlotSet owned) {
    List<String> own = Key.in(owned).stream().flatMap(key -> key.names().stream()).toList();
    Map<String, String> content = new TreeMap<>();
    for (Reply listed : node.run("KEYS *").asList()) {
      String name = listed.asText();
      if (own.contains(name)) {
        content.put(name, node.call("GET", name) + " until " + node.call("PEXPIRETIME", name));
      } else {
        verdict.violated(Invariant.KEYS_ARE_ONLY_ON_THEIR_OWNERS, node + " lists " + name);
      }
    }
    return content;
  }
}
