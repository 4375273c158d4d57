package io.baton.server.warmup;

import io.baton.net.Ports;
import io.baton.node.replication.Replication;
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
    try (var stage = new Stage(log);
        var first = new Actor(stage, false);
        var second = new Actor(stage, false)) {
      first.send(Rehearsal.data(programme.keys()));
      second.require("REPLICAOF", Ports.HOST, "" + first.endpoint().port());

      for (int trip = 0; trip < programme.roundTrips() && director.goOn(); trip++) {
        switchOver(stage, first);
        switchOver(stage, second);
      }
    }
  }

  private static void switchOver(Stage stage, Actor primary)
      throws IOException, InterruptedException {
    Replication replication = primary.node().replication();
    stage.await(
        "the replica is in step",
        () -> replication.replicas().stream().anyMatch(replica -> replica.has(0)));
    primary.drawAudience();
    primary.require("FAILOVER");
    primary.require("ROLE");
    stage.await("a switchover ends", replication::hasPrimarysData);
  }
}
