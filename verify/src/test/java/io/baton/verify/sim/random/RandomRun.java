package io.baton.verify.sim.random;

import io.baton.cluster.move.SafetyRule;
import io.baton.verify.sim.ClientMachine;
import io.baton.verify.sim.SimCluster;
import io.baton.verify.sim.SimCluster.Shard;
import io.baton.verify.sim.SimNode;
import io.baton.verify.sim.Simulation;
import io.baton.verify.sim.WaitedInVain;
import io.baton.verify.sim.Wiring;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One seed's run: a cluster under load, moves and faults, and then its inspection. */
record RandomRun(long seed, Verdict verdict, List<String> trace) {
  static final int NODE_TIMEOUT_MILLIS = 500;
  static final int LOAD_MILLIS = 700;

  /**
   * Lets what the faults held up arrive, such as the order to start a job that has failed since.
   */
  private static final int IN_FLIGHT_MILLIS = 100;

  private static final String[] SETTINGS = {
    "cluster-node-timeout " + NODE_TIMEOUT_MILLIS,
    "slot-migration-max-hold 20",
    "repl-diskless-sync-delay 0",
    "repl-ping-replica-period 1",
    "repl-timeout 2"
  };

  static RandomRun of(long seed, Set<SafetyRule> waivedRules) {
    var verdict = new Verdict();
    try (var sim = new Simulation(seed, waivedRules)) {
      try {
        play(sim, verdict);
      } catch (WaitedInVain e) {
        verdict.violated(Invariant.THE_CLUSTER_RECOVERS, e.getMessage());
      } catch (RuntimeException | AssertionError e) {
        var stack = new StringWriter();
        e.printStackTrace(new PrintWriter(stack));
        verdict.violated(Invariant.NODES_DO_NOT_FAIL, stack.toString());
      }
      return new RandomRun(seed, verdict, sim.trace());
    }
  }

  private static void play(Simulation sim, Verdict verdict) {
    var dice = new Dice(sim.random());
    sim.setWiring(
        new Wiring(dice.between(20, 500), dice.between(50, 1000), 4096 << dice.between(0, 5)));
    Set<SimNode> persisting = new HashSet<>();
    var cluster = new SimCluster(sim, chooseShards(sim, dice, persisting));
    ClientMachine clients = sim.clientMachine("clients");
    var auditor = new Auditor(sim.clock(), cluster, persisting, verdict);
    var workload = new Workload(sim, clients, cluster.primaries(), auditor);
    var operator = new Operator(sim, cluster);
    var faults = new Faults(sim, cluster, clients, auditor);

    sim.runFor(LOAD_MILLIS);
    operator.stop();
    faults.finish();
    sim.runFor(IN_FLIGHT_MILLIS);

    var inspection = new FinalInspection(sim, cluster, verdict);
    inspection.awaitRecovery();
    workload.finish();
    inspection.checkJobs();
    inspection.moveOnceMore();
    workload.readEveryKey();
    auditor.checkHistories();
    inspection.checkCopies();
  }

  private static List<Shard> chooseShards(Simulation sim, Dice dice, Set<SimNode> persisting) {
    List<Shard> shards = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d").subList(0, dice.between(2, 4))) {
      Shard shard = Shard.of(sim, name, dice.pick(List.of(0, 0, 1, 1, 2)), SETTINGS);
      boolean persists = dice.percent(50);
      for (SimNode node : shard.nodes()) {
        node.configure(
            persists ? "save 1 1" : "save ''",
            "repl-backlog-size " + dice.pick(List.of("1kb", "1mb")),
            "slot-migration-max-bandwidth " + dice.pick(List.of("0", "0", "1mb")));
        if (persists) {
          persisting.add(node);
        }
      }
      shards.add(shard);
    }
    return shards;
  }
}
