package io.baton.controller.sim.random;

import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.move.JobState;
import io.baton.controller.sim.SimController;
import io.baton.node.host.NodePoint;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.runtime.FaultPoint;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Breaks things for a while: some at any time, and most just as a move or failover takes a step.
 */
final class Faults {
  static final Set<FaultPoint> FAILOVER_STEPS =
      Set.of(
          FailoverPoint.TARGET_NOMINATED,
          FailoverPoint.ELECTION_STARTED,
          FailoverPoint.PLANNED_ELECTION_STARTED,
          FailoverPoint.VOTE_SAVED,
          FailoverPoint.CLIENTS_HELD,
          FailoverPoint.PROMOTED,
          NodePoint.ASKING_TO_TAKE_OVER,
          NodePoint.TAKING_OVER,
          NodePoint.LEADING_GROUP,
          NodePoint.TAKING_DATA_BACK,
          NodePoint.PROPOSING_IN_SYNC_SET,
          NodePoint.IN_SYNC_SET_RECORDED);

  private final Simulation sim;
  private final SimShards shards;
  private final ClientMachine clients;
  private final Audit auditor;
  private final Dice dice;
  private final List<Kind> kinds = new ArrayList<>();
  private final int longPercent;
  private final int stepPercent;
  private int left;
  private int active;
  private long calmSinceMillis = Integer.MIN_VALUE;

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
    FULL_DISK,
    /** Two nodes reach only each other. */
    ISLAND,
    CONTROLLER_CRASH,
    CONTROLLER_PARTITION;

    boolean needsController() {
      return this == CONTROLLER_CRASH || this == CONTROLLER_PARTITION;
    }

    /** Whether it can keep a node that runs from being heard, or from noting what it has. */
    boolean impairs() {
      return this != CRASH
          && this != POWER_LOSS
          && this != SHUTDOWN
          && this != CUT_CLIENTS
          && this != CONTROLLER_CRASH;
    }
  }

  /** Each run has a few kinds only, so that rare combinations come up often. */
  Faults(
      Simulation sim,
      SimShards shards,
      ClientMachine clients,
      Audit auditor,
      List<Integer> longPercents) {
    this.sim = sim;
    this.shards = shards;
    this.clients = clients;
    this.auditor = auditor;
    this.dice = new Dice(sim.random());
    List<Kind> possible =
        Stream.of(Kind.values())
            .filter(kind -> !kind.needsController() || shards.controller().isPresent())
            .toList();
    for (int i = dice.between(1, 4); i > 0; i--) {
      kinds.add(dice.pick(possible));
    }
    if (dice.percent(40)) {
      kinds.addAll(List.of(Kind.CRASH, Kind.POWER_LOSS));
    }
    longPercent = dice.pick(longPercents);
    left = dice.between(0, 10);
    stepPercent = dice.pick(List.of(5, 15, 40));
    shards.nodes().forEach(node -> node.watch(point -> atPoint(node, point)));
    shards.nodes().forEach(this::restartAfterEachExit);
    shards.controller().ifPresent(controller -> controller.watch(this::atControllersPoint));
  }

  void strikeAtMoves(SimCluster cluster) {
    cluster.nodes().forEach(node -> node.readRecords(record -> atStep(cluster, record)));
  }

  void strikeAtRandom(int times, int withinMillis) {
    for (int i = 0; i < times; i++) {
      sim.afterMicros(
          dice.between(0, withinMillis * 1000),
          () -> {
            SimNode any = dice.pick(shards.nodes());
            SimNode victim = dice.percent(30) ? shards.primaryOf(any) : any;
            strike(victim, dice.pickOther(shards.nodes(), victim));
          });
    }
  }

  /** Cuts the power of every node at one moment. */
  void blackOutWithin(int millis) {
    active++;
    sim.afterMicros(
        dice.between(0, millis * 1000),
        () -> {
          auditor.disturbedFor(millis);
          for (SimNode node : shards.nodes()) {
            if (node.isUp()) {
              sim.afterMicros(dice.between(1, 300_000), crash(node, node::losePower));
            }
          }
          active--;
        });
  }

  /** For how long every node that runs has been unimpaired. */
  long calmMillis() {
    return sim.clock().millis() - calmSinceMillis;
  }

  /** Starts no more faults, and waits until those under way are over. */
  void finish() {
    left = 0;
    sim.runUntil(
        "the faults are over",
        () -> active == 0 && shards.nodes().stream().allMatch(SimNode::isServing));
  }

  private void restartAfterEachExit(SimNode node) {
    node.watch(
        point -> {
          if (point == NodePoint.EXITING) {
            auditor.crashed(node);
            sim.afterMicros(dice.between(1, 80_000), node::launch);
          }
        });
  }

  private void atStep(SimCluster cluster, JobState record) {
    boolean inHandover =
        switch (record.phase()) {
          case PREPARED, RELEASED, OWNED, DONE -> true;
          case EXPORTING, IMPORTING, ABORTED, FORGOTTEN -> false;
        };
    if (!dice.percent(inHandover ? stepPercent : stepPercent / 3)) {
      return;
    }
    List<SimNode> parties =
        Stream.of(record.move().source(), record.move().target())
            .map(id -> cluster.shardOf(cluster.withId(id.hex())).primary())
            .toList();
    SimNode party = dice.pick(parties);
    List<SimNode> replicas = cluster.shardOf(party).replicas();
    boolean atReplica = !replicas.isEmpty() && dice.percent(25);
    SimNode victim = atReplica ? dice.pick(replicas) : party;
    SimNode peer = atReplica ? party : dice.pickOther(parties, party);
    strikeSoon(victim, peer);
  }

  private void atPoint(SimNode node, FaultPoint point) {
    if (shards.isStep(point) && dice.percent(stepPercent / 2)) {
      SimNode victim = dice.pick(shards.shardOf(node));
      strikeSoon(
          victim, dice.pickOther(victim.equals(node) ? shards.nodes() : List.of(node), victim));
    }
  }

  /** The controller writes to its log at each step of an election. */
  private void atControllersPoint(FaultPoint point) {
    if (point == SimController.JournalPoint.APPENDING && dice.percent(stepPercent / 2)) {
      SimNode victim = dice.pick(shards.nodes());
      sim.afterMicros(
          dice.between(0, 3000), () -> strike(victim, dice.pickOther(shards.nodes(), victim)));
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
    int timeout = shards.timeoutMillis();
    int millis =
        dice.percent(longPercent) ? dice.between(timeout, 3 * timeout) : dice.between(1, 80);
    auditor.disturbedFor(millis);
    Kind kind = dice.pick(kinds);
    if (kind.impairs()) {
      calmSinceMillis = Math.max(calmSinceMillis, sim.clock().millis() + millis);
    }
    Runnable repair = inflict(kind, victim, peer);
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
      case ISOLATION -> isolate(List.of(victim));
      case ISLAND -> isolate(List.of(victim, peer));
      case CONTROLLER_CRASH -> {
        SimController controller = shards.controller().orElseThrow();
        if (!controller.isUp()) {
          yield () -> {};
        }
        controller.crash();
        yield controller::start;
      }
      case CONTROLLER_PARTITION -> {
        victim.partitionFrom(shards.controller().orElseThrow());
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

  private Runnable isolate(List<SimNode> island) {
    Stream.concat(shards.nodes().stream(), shards.controller().stream())
        .filter(machine -> island.stream().noneMatch(machine::equals))
        .forEach(machine -> island.forEach(machine::partitionFrom));
    return sim::heal;
  }

  private Runnable crash(SimNode victim, Runnable how) {
    how.run();
    auditor.crashed(victim);
    return victim::launch;
  }
}
