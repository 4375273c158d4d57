package io.baton.controller.sim.random;

import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A run in which no replica takes over, so that primaries come back with what they saved. */
final class RestartRun {
  private static final int LOAD_MILLIS = 700;

  private RestartRun() {}

  static void play(Simulation sim, Verdict verdict) {
    play(sim, verdict, /* durable= */ false);
  }

  static void playDurably(Simulation sim, Verdict verdict) {
    play(sim, verdict, /* durable= */ true);
  }

  private static void play(Simulation sim, Verdict verdict, boolean durable) {
    var dice = new Dice(sim.random());

    Set<SimNode> persisting = new HashSet<>();
    var cluster = new SimCluster(sim, chooseShards(sim, dice, persisting, durable));
    ClientMachine clients = sim.clientMachine("clients");
    var auditor = new Auditor(sim.clock(), cluster, persisting, durable, verdict);
    var workload = Workload.ofEverything(sim, clients, cluster.primaries(), auditor);
    var operator = new Operator(sim, cluster, 0, 120);
    var faults =
        new Faults(sim, new SimShards.OfCluster(cluster), clients, auditor, List.of(0, 20));
    faults.strikeAtMoves(cluster);
    faults.strikeAtRandom(dice.between(0, 2), LOAD_MILLIS);

    sim.runFor(LOAD_MILLIS);
    operator.stop();
    faults.finish();
    sim.runFor(RandomRun.IN_FLIGHT_MILLIS);

    var inspection = new FinalInspection(sim, cluster, verdict);
    inspection.awaitRecovery();
    workload.finish();
    inspection.checkJobs();
    inspection.moveOnceMore();
    workload.readEveryKey();
    auditor.checkHistories();
    inspection.checkCopies();
  }

  private static List<Shard> chooseShards(
      Simulation sim, Dice dice, Set<SimNode> persisting, boolean durable) {
    List<Shard> shards = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d").subList(0, dice.between(2, 4))) {
      Shard shard = Shard.of(sim, name, dice.pick(List.of(0, 0, 1, 1, 2)), RandomRun.settings());
      boolean persists = dice.percent(50);
      for (SimNode node : shard.nodes()) {
        node.configure(
            "cluster-replica-no-failover yes",
            persists ? "save 1 1" : "save ''",
            "repl-backlog-size " + dice.pick(List.of("1kb", "1mb")),
            "slot-migration-max-bandwidth " + dice.pick(List.of("0", "0", "1mb")));
        if (durable) {
          node.configure("appendonly yes", "appendfsync always", RandomRun.rewriteSetting(dice));
        }
        if (persists || durable) {
          persisting.add(node);
        }
      }
      shards.add(shard);
    }
    return shards;
  }
}
