package io.baton.controller.sim.random;

import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.List;

/** A run in which replicas take over, by order and by election, while slots move. */
final class FailoverRun {
  private static final int LOAD_MILLIS = 1500;
  private static final int MANUAL_TIMEOUT_MILLIS = 300;

  /** By then the replicas are in sync. */
  private static final int SETTLING_MILLIS = 120;

  private FailoverRun() {}

  static void play(Simulation sim, Verdict verdict) {
    var dice = new Dice(sim.random());
    var cluster = new SimCluster(sim, chooseShards(sim, dice));
    sim.runFor(SETTLING_MILLIS);
    ClientMachine clients = sim.clientMachine("clients");
    var shards = new SimShards.OfCluster(cluster);
    RandomRun.letClocksDrift(dice, shards);
    var auditor = new TokenAuditor(sim.clock(), shards, verdict);
    auditor.followSlots(cluster);
    var workload = Workload.ofTokens(sim, clients, cluster.nodes(), auditor);
    var operator = new Operator(sim, cluster, dice.pick(List.of(0, 10, 30)), LOAD_MILLIS / 4);
    var faults = new Faults(sim, shards, clients, auditor, List.of(10, 40, 70));
    faults.strikeAtMoves(cluster);
    faults.strikeAtRandom(dice.between(0, 2), LOAD_MILLIS);

    sim.runFor(LOAD_MILLIS);
    operator.stop();
    faults.finish();
    sim.runFor(MANUAL_TIMEOUT_MILLIS + RandomRun.IN_FLIGHT_MILLIS);

    var inspection = new FinalInspection(sim, cluster, verdict);
    inspection.awaitRecovery();
    workload.finish();
    inspection.checkJobs();
    inspection.moveOnceMore();
    workload.readEveryKey();
    auditor.checkTokens(/* readsUnderFaults= */ false);
    inspection.checkCopies();
  }

  private static List<Shard> chooseShards(Simulation sim, Dice dice) {
    List<Shard> shards = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d").subList(0, dice.pick(List.of(2, 3, 3, 3, 4)))) {
      Shard shard = Shard.of(sim, name, dice.pick(List.of(0, 1, 1, 1, 2)), RandomRun.settings());
      List<String> persistence = RandomRun.persistence(dice, "save 1 1");
      for (SimNode node : shard.nodes()) {
        persistence.forEach(node::configure);
        node.configure(
            "cluster-manual-failover-timeout " + MANUAL_TIMEOUT_MILLIS,
            "cluster-allow-replica-migration no",
            "repl-backlog-size " + dice.pick(List.of("1kb", "1mb")));
      }
      shards.add(shard);
    }
    return shards;
  }
}
