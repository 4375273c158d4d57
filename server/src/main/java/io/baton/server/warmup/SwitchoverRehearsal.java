package io.baton.server.warmup;

import io.baton.node.replication.Replication;
import io.baton.protocol.resp.RespWriter;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;

/**
 * Swaps the roles of a standalone pair while clients write, so that a real hold meets no cold code.
 */
public final class SwitchoverRehearsal {
  /** The JVM compiles a method after 200 calls. */
  private static final int ROUND_TRIPS = 130;

  private static final byte[] WRITE = RespWriter.encode("SET", "key", "value");

  private SwitchoverRehearsal() {}

  /** Runs on the caller's thread, touching no socket or file, until done or no longer wanted. */
  public static void run(Logger log, BooleanSupplier wanted) {
    var stage = new Stage(log);
    try (Actor first = new Actor(stage, 1, false);
        Actor second = new Actor(stage, 2, false)) {
      first.send("CLIENT", "CAPA", "redirect");
      second.send("CLIENT", "CAPA", "redirect");
      second.send("REPLICAOF", Stage.HOST, first.port());
      for (int trip = 0; trip < ROUND_TRIPS && wanted.getAsBoolean(); trip++) {
        switchOver(stage, first);
        switchOver(stage, second);
      }
    }
  }

  private static void switchOver(Stage stage, Actor primary) {
    Replication replication = primary.node().replication();
    stage.runUntil(() -> replication.replicas().stream().anyMatch(replica -> replica.has(0)));
    primary.send(WRITE);
    primary.send("FAILOVER");
    stage.runUntil(primary.node().switchovers()::isSealed);
    primary.send(WRITE);
    primary.send("ROLE");
    stage.runUntil(replication::hasPrimarysData);
  }
}
