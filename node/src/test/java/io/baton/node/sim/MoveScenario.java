package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.protocol.SlotSet;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;

/**
 * Two shards, each a primary and a replica, and a slot that is to move between them. A third with
 * one slot keeps up the majority. No replica takes over by itself.
 */
abstract class MoveScenario extends Scenario {
  /**
   * The hash tags of the slot that moves, of another of the source's, and of one of the target's.
   */
  static final String MOVING = "{b}";

  static final String STAYING = "{c}";
  static final String TARGETS_OWN = "{a}";
  static final SlotSet SLOT = SlotSet.of(3300);
  static final String KEY = MOVING + "key";
  static final int NODE_TIMEOUT_MILLIS = 2000;

  private static final String[] SETTINGS = {
    "cluster-node-timeout " + NODE_TIMEOUT_MILLIS,
    "repl-diskless-sync-delay 0",
    "save ''",
    "cluster-replica-no-failover yes",
    "cluster-require-full-coverage no"
  };

  final SimCluster cluster =
      new SimCluster(
          sim,
          List.of(
              Shard.of(sim, "source", 1, SETTINGS),
              Shard.of(sim, "third", 0, SETTINGS),
              Shard.of(sim, "target", 1, SETTINGS)),
          0,
          8192,
          8193);
  final SimNode source = cluster.primaries().getFirst();
  final SimNode target = cluster.primaries().getLast();
  final SimNode sourceReplica = cluster.shards().getFirst().replicas().getFirst();
  final SimNode targetReplica = cluster.shards().getLast().replicas().getFirst();

  MoveScenario() {
    // By then both replicas are in sync.
    sim.runFor(200);
  }

  /** Starts a node with the same settings, which has not met the others. */
  SimNode newNode(String name) {
    return sim.node(name, SETTINGS).configure("cluster-enabled yes").start();
  }

  void startMove() {
    assertThat(cluster.migrate(source, SLOT, target)).isEqualTo("OK");
  }

  /** Starts a move that takes about a second, and returns when part of it is on the target. */
  void startSlowMove() {
    fill(source, MOVING, 100, 10_000);
    source.run("CONFIG SET slot-migration-max-bandwidth 1mb");
    startMove();
    sim.runFor(300);
    assertThat(job().state()).isEqualTo("copying");
  }

  /** The source's latest job. */
  Job job() {
    return source.jobs().getFirst();
  }

  void awaitState(String state) {
    sim.runUntil("the job is " + state, () -> job().state().equals(state));
  }

  void awaitCalm() {
    sim.pollUntil(
        "the cluster is calm",
        () -> !cluster.hasOpenJob() && cluster.isInStep() && cluster.agreesOnOwners());
  }

  /** Has a replica take over on request, and lets the news spread. */
  void promote(SimNode replica) {
    replica.run("CLUSTER FAILOVER");
    sim.pollUntil(replica + " leads", () -> replica.info("role").equals("master"));
    sim.runFor(200);
  }

  Job awaitEnd() {
    awaitCalm();
    return job();
  }

  void awaitSuccess() {
    assertThat(awaitEnd().state()).as(job().message()).isEqualTo("success");
    assertThat(owner()).isEqualTo(target);
  }

  void awaitFailure(String reason) {
    assertThat(awaitEnd().state()).isEqualTo("failed");
    assertThat(job().message()).contains(reason);
    assertThat(owner()).isEqualTo(source);
  }

  SimNode owner() {
    return cluster.ownersSeenBy(source).get(source).intersects(SLOT) ? source : target;
  }

  static String movedTo(SimNode node) {
    return "-MOVED " + SLOT + " " + node.endpoint();
  }

  /** Repeats a write as fast as replies come, on the source until it says MOVED. */
  final class Writer {
    private final List<String> errors = new ArrayList<>();
    int acknowledged;

    private final String command;
    private final SimClient toSource = app.connect(source);
    private final SimClient toTarget = app.connect(target);
    private boolean moved;
    private boolean running = true;
    private int owed;

    Writer(String command, int pipeline) {
      this.command = command;
      for (int i = 0; i < pipeline; i++) {
        send();
      }
    }

    void finish() {
      running = false;
      sim.runUntil("the writer has its replies", () -> owed == 0);
      assertThat(errors).isEmpty();
    }

    private void send() {
      owed++;
      Answer answer = (moved ? toTarget : toSource).send(command);
      answer.whenDone(() -> answered(answer.text()));
    }

    private void answered(String reply) {
      owed--;
      if (reply.equals(movedTo(target))) {
        moved = true;
      } else if (reply.startsWith("-") || reply.equals(Answer.CLOSED)) {
        errors.add(reply);
        running = false;
      } else {
        acknowledged++;
      }
      if (running) {
        send();
      }
    }
  }
}
