package io.baton.controller.sim.random;

import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.SlotSet;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A run of a synchronous cluster or group. Its operator and faults are those of the other plots.
 */
final class SyncRun {
  private static final int LOAD_MILLIS = 1000;
  private static final int MANUAL_TIMEOUT_MILLIS = 300;

  /** A shard in which every node says for so long that it is out of sync has no member left. */
  private static final int DOWN_MILLIS = 3500;

  /**
   * One that has a member must be back by then, even after a call to a dead machine has timed out.
   */
  private static final int RECOVERY_MILLIS = 12_000;

  private final Simulation sim;
  private final Verdict verdict;
  private final Dice dice;
  private final List<String> settings;

  SyncRun(Simulation sim, Verdict verdict) {
    this.sim = sim;
    this.verdict = verdict;
    this.dice = new Dice(sim.random());
    this.settings =
        new ArrayList<>(
            dice.percent(30)
                ? List.of(
                    "save ''",
                    "appendonly yes",
                    "appendfsync always",
                    RandomRun.rewriteSetting(dice))
                : RandomRun.persistence(dice, "save 1 1"));
    settings.add("repl-backlog-size " + dice.pick(List.of("1kb", "1mb")));
  }

  void playCluster() {
    settings.add("cluster-manual-failover-timeout " + MANUAL_TIMEOUT_MILLIS);
    settings.add("cluster-allow-replica-migration no");
    List<Shard> layout = new ArrayList<>();
    for (String name :
        List.of("a", "b", "c", "d").subList(0, dice.pick(List.of(2, 2, 3, 3, 3, 3, 3, 4)))) {
      layout.add(
          Shard.of(
              sim,
              name,
              dice.pick(layout.isEmpty() ? List.of(1, 1, 2) : List.of(0, 1, 1)),
              RandomRun.settings()));
      layout.getLast().nodes().forEach(node -> settings.forEach(node::configure));
    }
    var cluster = new SimCluster(sim, layout);
    var shards = new SimShards.OfCluster(cluster);
    var auditor = new StrictAuditor(shards, verdict);
    ClientMachine clients = begin(shards);
    var workload = Workload.ofTokens(sim, clients, cluster.nodes(), auditor);
    var operator = new Operator(sim, cluster, dice.pick(List.of(0, 10, 30)), LOAD_MILLIS / 2);
    var faults = new Faults(sim, shards, clients, auditor, List.of(10, 40, 70));
    faults.strikeAtMoves(cluster);
    strike(faults);
    sim.runFor(LOAD_MILLIS);
    operator.stop();
    faults.finish();
    sim.runFor(MANUAL_TIMEOUT_MILLIS + RandomRun.IN_FLIGHT_MILLIS);
    if (awaitMembers(shards, auditor)) {
      var inspection = new FinalInspection(sim, cluster, verdict);
      inspection.awaitRecovery();
      workload.finish();
      inspection.checkJobs();
      workload.readEveryKey();
      auditor.checkLastReads();
      inspection.checkCopies();
    }
    auditor.check();
  }

  void playGroup() {
    var group = new SimGroup(sim, dice.pick(List.of(2, 2, 3, 3, 4)), settings);
    group.adopt();
    var auditor = new StrictAuditor(group, verdict);
    ClientMachine clients = begin(group);
    var workload = Workload.ofTokens(sim, clients, group.nodes(), auditor);
    var operator = new GroupOperator(sim, group, GroupRun.Kind.ADOPTED);
    var faults = new Faults(sim, group, clients, auditor, List.of(10, 40, 70));
    strike(faults);
    operator.start();
    sim.runFor(LOAD_MILLIS);
    operator.stop();
    faults.finish();
    sim.runFor(RandomRun.IN_FLIGHT_MILLIS);
    if (awaitMembers(group, auditor)) {
      group.awaitCalm();
      workload.finish();
      workload.readEveryKey();
      auditor.checkLastReads();
      SimNode primary = group.awaitCalm();
      List<SimNode> replicas =
          group.nodes().stream().filter(node -> !node.equals(primary)).toList();
      new CopyCheck(sim, verdict).check(primary, replicas, SlotSet.ALL);
    }
    auditor.check();
  }

  private void strike(Faults faults) {
    faults.strikeAtRandom(dice.between(0, 5), LOAD_MILLIS);
    if (isDurable() && dice.percent(25)) {
      faults.blackOutWithin(LOAD_MILLIS);
    }
  }

  private boolean isDurable() {
    return settings.contains("appendfsync always");
  }

  /** Only the primaries are told of the mode. Faults may begin before their replicas have heard. */
  private ClientMachine begin(SimShards shards) {
    List<SimNode> primaries = shards.nodes().stream().map(shards::primaryOf).distinct().toList();
    for (SimNode primary : primaries) {
      sim.pollUntil(
          "the mode is accepted",
          () -> primary.call("CONFIG SET replication-mode sync").equals("OK"));
    }
    sim.runUntil(
        "the mode is on",
        () -> primaries.stream().allMatch(node -> node.latestNode().sync().isLeader()));
    RandomRun.letClocksDrift(dice, shards);
    return sim.clientMachine("clients");
  }

  /**
   * Waits until every node is in its shard's set again, and says whether that came about. A shard
   * may stay down only if a crash has taken the data of its last member.
   */
  private boolean awaitMembers(SimShards shards, StrictAuditor auditor) {
    Map<List<SimNode>, Long> hopefulMillis = new HashMap<>();
    List<SimNode> lost = new ArrayList<>();

    sim.pollUntil(
        "every node is in sync, or a shard has no member left",
        () -> {
          long now = sim.clock().millis();
          for (SimNode node : shards.nodes()) {
            List<SimNode> shard = shards.shardOf(node);
            hopefulMillis.merge(
                shard, now, (before, _) -> node.latestNode().sync().isMember() ? now : before);
          }
          shards.nodes().stream()
              .filter(
                  node ->
                      now - hopefulMillis.get(shards.shardOf(node))
                          > (mayStayDown(shards.shardOf(node), auditor)
                              ? DOWN_MILLIS
                              : RECOVERY_MILLIS))
              .forEach(lost::add);
          return !lost.isEmpty() || shards.nodes().stream().allMatch(SyncRun::isInSync);
        });
    if (!lost.isEmpty() && !mayStayDown(lost, auditor)) {
      verdict.violated(Invariant.THE_CLUSTER_RECOVERS, lost + " stay down");
    }
    lost.forEach(node -> node.note("stays down"));
    return lost.isEmpty();
  }

  private boolean mayStayDown(List<SimNode> shard, StrictAuditor auditor) {
    return !isDurable() && shard.stream().anyMatch(auditor::hasCrashed);
  }

  private static boolean isInSync(SimNode node) {
    SyncMode.State state = node.latestNode().sync().state();
    return node.isServing() && (state == SyncMode.State.IN_SYNC || state == SyncMode.State.ALONE);
  }
}
