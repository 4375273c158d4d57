package io.baton.server.warmup;

import io.baton.net.Ports;
import java.io.IOException;
import org.slf4j.Logger;

/**
 * Syncs a standalone pair and swaps its roles while clients write, so that a real hold meets no
 * cold code.
 */
public final class SwitchoverRehearsal {

  private SwitchoverRehearsal() {}

  /** Runs until it is done, or the director ends it. */
  public static void run(Logger log, Programme programme, Director director)
      throws IOException, InterruptedException {
    try (var stage = new Stage(log, director);
        var first = new Actor(stage, false);
        var second = new Actor(stage, false)) {
      first.load(programme.syncedKeys(), programme.elements());
      second.require("REPLICAOF", Ports.HOST, "" + first.endpoint().port());

      switchOver(stage, first);
      switchOver(stage, second);
      stage.awaitCompilers();
      first.load(programme.keys(), 0);
      first.serve(programme.requests());
      for (int trip = 0; trip < programme.roundTrips(); trip++) {
        switchOver(stage, first);
        switchOver(stage, second);
      }
    }
  }

  private static void switchOver(Stage stage, Actor primary)
      throws IOException, InterruptedException {
    stage.beginScene();
    stage.await(
        "the replica is in step",
        () -> primary.node().replication().replicas().stream().anyMatch(replica -> replica.has(0)));

    primary.drawAudience();
    primary.require("FAILOVER");
    primary.require("ROLE");
    stage.await("a switchover ends", primary.node().replication()::hasPrimarysData);
  }
}
