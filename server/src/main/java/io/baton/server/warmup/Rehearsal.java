package io.baton.server.warmup;

import io.baton.cluster.membership.Member;
import io.baton.node.Node;
import io.baton.node.move.JobReport;
import io.baton.node.move.Moves;
import io.baton.remote.admin.ClusterFormation;
import io.baton.remote.admin.Waiter;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;

/**
 * Syncs a replica, moves slots to and fro between two shards, and switches a primary, while clients
 * write. Run cold, a handover spends tens of milliseconds loading classes and interpreting, with
 * clients held all the while.
 */
public final class Rehearsal {

  /** Most moves are small, which makes them cheap. */
  private static final int ROUND_TRIPS_PER_LARGE_ONE = 10;

  private static final int MANY_SLOTS = 12_000;
  private static final int FEW_SLOTS = 8;

  /** Of slot 1. */
  static final String MOVING_TAG = "{Qi}";

  private static final String LIBRARY =
      "#!lua name=rehearsal\nredis.register_function('f', function() end)";

  private final Stage stage;
  private final Programme programme;

  private Rehearsal(Stage stage, Programme programme) {
    this.programme = programme;
    this.stage = stage;
  }

  /** Runs until it is done, or the director ends it. */
  public static void run(Logger log, Programme programme, Director director)
      throws IOException, InterruptedException {
    try (var stage = new Stage(log, director);
        var first = new Actor(stage, true);
        var second = new Actor(stage, true);
        var replica = new Actor(stage, true)) {
      new Rehearsal(stage, programme).perform(first, second, replica);
    }
  }

  private void perform(Actor first, Actor second, Actor replica)
      throws IOException, InterruptedException {
    var formation = new ClusterFormation(Waiter.sleeping(Stage.LIMIT));
    formation.form(List.of(first), 1);
    formation.introduce(List.of(first, second, replica));
    for (Actor actor : List.of(first, second, replica)) {
      stage.await("the nodes know each other", () -> knowsBatonNodes(actor.node(), 3));
    }
    first.require("FUNCTION", "LOAD", LIBRARY);
    first.load(programme.syncedKeys(), programme.elements());
    move(first, second, MANY_SLOTS);
    stage.beginScene();
    formation.replicate(replica, second);
    failOver(second, replica);
    failOver(replica, second);
    stage.awaitCompilers();
    move(second, first, MANY_SLOTS);
    first.load(programme.keys(), 0);
    for (int trip = 0; trip < programme.roundTrips(); trip++) {
      int slots = trip % ROUND_TRIPS_PER_LARGE_ONE == 0 ? MANY_SLOTS : FEW_SLOTS;
      move(first, second, slots);
      second.serve(trip == 0 ? programme.requests() : 0);
      failOver(second, replica);
      failOver(replica, second);
      move(second, first, slots);
    }
  }

  private void move(Actor source, Actor target, int slots)
      throws IOException, InterruptedException {
    stage.beginScene();
    String id = target.require("CLUSTER", "MYID").asText();
    source.drawAudience();
    source.require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "0", "" + (slots - 1), "NODE", id);
    if (slots == MANY_SLOTS) {
      source.require("CLUSTER", "GETSLOTMIGRATIONS");
      source.require("CLUSTER", "SLOTS");
    }
    Moves moves = source.node().moves();
    stage.await("a move ends", () -> !moves.hasOpenJob() && !target.node().moves().hasOpenJob());
    JobReport report = stage.ask(() -> moves.reports().getFirst());
    if (!report.state().equals("success")) {
      throw new IOException("a rehearsed move failed: " + report.message());
    }
  }

  private void failOver(Actor primary, Actor replica) throws IOException, InterruptedException {
    stage.beginScene();
    stage.await("the replica is in sync", () -> hasReplicaInSync(primary));
    primary.drawAudience();
    replica.require("CLUSTER", "FAILOVER");
    stage.await("a failover ends", primary.node().replication()::hasPrimarysData);
  }

  private static boolean hasReplicaInSync(Actor primary) {
    return !primary.node().moves().ledger().inSyncReplicas().isEmpty();
  }

  private static boolean knowsBatonNodes(Node node, int count) {
    var topology = node.cluster().topology();
    return topology.isFullyCovered()
        && topology.members().stream().filter(Member::isBaton).count() == count;
  }
}
