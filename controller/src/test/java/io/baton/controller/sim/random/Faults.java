package io.baton.controller.sim.random;

import io.baton.cluster.move.JobState;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Breaks things for a while: some at any time, and most just as a move or failover takes a step.
 */
final class Faults {
  private final Simulation sim;
  private final SimCluster cluster;
  private final ClientMachine clients;
  private final Audit auditor;
  private final Dice dice;
  private final List<Kind> kinds = new ArrayList<>();
  private final int longPercent;
  private int left;
  private int active;

  private enum Kind {
    CRASH,
    POWER_LOSS,
    SHUTDOWN,
    PAUSE,
    PARTITION,
    ISOLATION,
    ONE_WAY_PARTITION,
    CUT,
    CUT_CLIENTS,
    DELAY,
    SLOW_DISK,
    FULL_DISK
  }

  /** Each run has a few kinds only, so that rare combinations come up often. */
  Faults(
      Simulation sim,
      SimCluster cluster,
      ClientMachine clients,
      Audit auditor,
      int forMillis,
      List<Integer> longPercents) {
    this.sim = sim;
    this.cluster = cluster;
    this.clients = clients;
    this.auditor = auditor;
    this.dice = new Dice(sim.random());
    for (int i = dice.between(1, 4); i > 0; i--) {
      kinds.add(dice.pick(List.of(Kind.values())));
    }
    if (dice.percent(40)) {
      kinds.addAll(List.of(Kind.CRASH, Kind.POWER_LOSS));
    }
    longPercent = dice.pick(longPercents);
    left = dice.between(0, 10);
    int stepPercent = dice.pick(List.of(5, 15, 40));
    cluster.nodes().forEach(node -> node.readRecords(r -> atStep(r, stepPercent)));
    cluster.nodes().forEach(node -> node.readLog(line -> atLine(node, line, stepPercent)));
    cluster.nodes().forEach(this::restartAfterEachExit);
    for (int i = dice.between(0, 2); i > 0; i--) {
      SimNode victim = dice.pick(cluster.nodes());
      sim.afterMicros(
          dice.between(0, forMillis * 1000),
          () -> strike(victim, dice.pickOther(cluster.nodes(), victim)));
    }
  }

  static boolean isStepOfFailover(String line) {
    return Stream.of("Standing to", "Voted for", "Holding clients", "Promoted to", "Asking ")
        .anyMatch(line::startsWith);
  }

  /** Starts no more faults, and waits until those under way are over. */
  void finish() {
    left = 0;
    sim.runUntil(
        "the faults are over",
        () -> active == 0 && cluster.nodes().stream().allMatch(SimNode::isServing));
  }

  private void restartAfterEachExit(SimNode node) {
    node.readLog(
        line -> {
          if (line.equals(SimNode.EXIT)) {
            auditor.crashed(node);
            sim.afterMicros(dice.between(1, 80_000), node::launch);
          }
        });
  }

  private void atStep(JobState record, int percent) {
    boolean inHandover =
        switch (record.phase()) {
          case PREPARED, RELEASED, OWNED, DONE -> true;
          case EXPORTING, IMPORTING, ABORTED, FORGOTTEN -> false;
        };
    if (!dice.percent(inHandover ? percent : percent / 3)) {
      return;
    }
    List<SimNode> parties =
        Stream.of(record.move().source(), record.move().target())
            .map(id -> cluster.shardOf(cluster.withId(id.hex())).primary())
            .toList();
    SimNode party = dice.pick(parties);
    List<SimNode> witnesses = cluster.shardOf(party).replicas();
    boolean witness = !witnesses.isEmpty() && dice.percent(25);
    SimNode victim = witness ? dice.pick(witnesses) : party;
    SimNode peer = witness ? party : dice.pickOther(parties, party);
    strikeSoon(victim, peer);
  }

  private void atLine(SimNode node, String line, int percent) {
    if (isStepOfFailover(line) && dice.percent(percent / 2)) {
      SimNode victim = dice.pick(cluster.machinesOf(node));
      strikeSoon(
          victim, dice.pickOther(victim.equals(node) ? cluster.nodes() : List.of(node), victim));
    }
  }

  private void strikeSoon(SimNode victim, SimNode peer) {
    if (dice.percent(40)) {
      strike(victim, peer);
    } else {
      sim.afterMicros(dice.between(0, 3000), () -> strike(victim, peer));
    }
  }

  private void strike(SimNode victim, SimNode peer) {
    if (left == 0 || !victim.isUp()) {
      return;
    }
    left--;
    active++;
    int timeout = RandomRun.NODE_TIMEOUT_MILLIS;
    int millis =
        dice.percent(longPercent) ? dice.between(timeout, 3 * timeout) : dice.between(1, 80);
    auditor.disturbedFor(millis);
    Runnable repair = inflict(dice.pick(kinds), victim, peer);
    sim.afterMicros(
        millis * 1000L,
        () -> {
          active--;
          repair.run();
        });
  }

  /** Returns what ends the fault. */
  private Runnable inflict(Kind kind, SimNode victim, SimNode peer) {
    return switch (kind) {
      case CRASH -> crash(victim, victim::crash);
      case POWER_LOSS -> crash(victim, victim::losePower);
      case SHUTDOWN -> {
        victim.terminate();
        yield () -> {};
      }
      case PAUSE -> {
        victim.pause();
        yield victim::resume;
      }
      case PARTITION -> {
        victim.partitionFrom(peer);
        yield sim::heal;
      }
      case ISOLATION -> {
        cluster.nodes().stream()
            .filter(node -> !node.equals(victim))
            .forEach(victim::partitionFrom);
        yield sim::heal;
      }
      case ONE_WAY_PARTITION -> {
        victim.blockTo(peer);
        yield () -> victim.unblockTo(peer);
      }
      case CUT -> {
        victim.cutFrom(peer);
        yield () -> {};
      }
      case CUT_CLIENTS -> {
        auditor.cutClientsOf(victim);
        victim.cutFrom(clients);
        yield () -> {};
      }
      case DELAY -> {
        victim.setDelay(dice.between(1, 30));
        yield () -> victim.setDelay(0);
      }
      case SLOW_DISK -> {
        victim.note("has a slow disk");
        victim.disk().setDelay(dice.between(5, 100));
        yield () -> victim.disk().setDelay(0);
      }
      case FULL_DISK -> {
        victim.note("has a full disk");
        victim.disk().setFull(true);
        yield () -> victim.disk().setFull(false);
      }
    };
  }

  private Runnable crash(SimNode victim, Runnable how) {
    how.run();
    auditor.crashed(victim);
    return victim::launch;
  }
}
