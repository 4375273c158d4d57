package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.SlotSet;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.List;

/** A run of a standalone primary and its replicas. */
final class GroupRun {
  private static final int LOAD_MILLIS = 4000;

  /** By then the nodes have noted each other in their files. */
  private static final int SETTLING_MILLIS = 120;

  private final Simulation sim;
  private final Verdict verdict;
  private final Kind kind;
  private final Dice dice;
  private final SimGroup group;
  private final boolean logs;

  /** What may change the roles. */
  enum Kind {
    /** Nothing: a primary that restarts is still the primary. */
    PLAIN,
    /** Switchovers, and the members themselves once all answer. */
    SWITCHED,
    /** A controller too. */
    ADOPTED
  }

  GroupRun(Simulation sim, Verdict verdict, Kind kind) {
    this.sim = sim;
    this.verdict = verdict;
    this.kind = kind;
    this.dice = new Dice(sim.random());
    List<String> settings = new ArrayList<>(RandomRun.persistence(dice, "save 1 1"));
    settings.add("repl-backlog-size " + dice.pick(List.of("1kb", "1mb")));
    if (kind == Kind.SWITCHED && dice.percent(50)) {
      settings.add("shutdown-on-sigterm failover");
    }
    logs = settings.contains("appendonly yes");
    group =
        new SimGroup(
            sim,
            dice.pick(kind == Kind.ADOPTED ? List.of(2, 2, 3, 3, 4) : List.of(2, 2, 3)),
            settings);
  }

  void play() {
    switch (kind) {
      case PLAIN -> {}
      case SWITCHED -> switchOver();
      case ADOPTED -> group.adopt();
    }
    sim.runFor(SETTLING_MILLIS);
    RandomRun.letClocksDrift(dice, group);
    ClientMachine clients = sim.clientMachine("clients");
    var auditor = new TokenAuditor(sim.clock(), group, verdict);
    var workload = Workload.ofTokens(sim, clients, group.nodes(), auditor);
    var faults = new Faults(sim, group, clients, auditor, List.of(10, 40, 70));
    faults.strikeAtRandom(dice.between(0, 5), LOAD_MILLIS);
    // With an append-only file, a plain primary trusts what it has loaded.
    if (kind != Kind.PLAIN || !logs) {
      new PromotionAuditor(sim.clock(), group, kind, auditor, faults, verdict).watch();
    }
    var operator = new GroupOperator(sim, group, kind);
    operator.start();

    sim.runFor(LOAD_MILLIS);
    operator.stop();
    faults.finish();
    sim.runFor(RandomRun.IN_FLIGHT_MILLIS);
    group.awaitCalm();
    workload.finish();
    if (kind != Kind.PLAIN) {
      switchOver();
    }
    workload.readEveryKey();
    auditor.checkTokens(/* readsUnderFaults= */ kind == Kind.ADOPTED);
    SimNode primary = group.awaitCalm();
    List<SimNode> replicas = group.nodes().stream().filter(node -> !node.equals(primary)).toList();
    new CopyCheck(sim, verdict).check(primary, replicas, SlotSet.ALL);
  }

  /** A connection that a fault has broken unnoticed may spoil the first attempts. */
  private void switchOver() {
    SimNode former = group.awaitCalm();
    for (int attempt = 0; attempt < 3 && group.awaitCalm().equals(former); attempt++) {
      former.call("FAILOVER TIMEOUT " + GroupOperator.SWITCHOVER_MILLIS);
    }
    if (group.awaitCalm().equals(former)) {
      verdict.violated(Invariant.A_FURTHER_CHANGE_SUCCEEDS, former.call("INFO replication"));
    }
  }
}
