package io.baton.server.warmup;

import io.baton.cluster.membership.Member;
import io.baton.node.move.JobReport;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.admin.ClusterFormation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;

/**
 * Moves slots to and fro between two shards, and switches a primary, while a client writes. Run
 * cold, a handover spends tens of milliseconds loading classes and interpreting, with clients held
 * all the while.
 */
public final class Rehearsal {
  /** The JVM compiles a method after 200 calls. Most moves are small, which makes them cheap. */
  private static final int ROUND_TRIPS = 130;

  private static final int ROUND_TRIPS_PER_LARGE_ONE = 16;

  private static final int KEYS = 2000;
  private static final int ELEMENTS = 5000;
  private static final int KEYS_WRITTEN_IN_A_HOLD = 20;
  private static final int MANY_SLOTS = 8000;
  private static final int FEW_SLOTS = 8;

  /** A node may meet its first script only when a move brings it. */
  private static final String SCRIPT =
      "if redis.call('EXISTS', KEYS[1]) == 1 then return {redis.call('SET', KEYS[1], ARGV[1])} end";

  private static final String LIBRARY =
      "#!lua name=rehearsal\nredis.register_function('f', function() end)";
  private static final int KEYS_PER_SCRIPT = 10;

  private final Stage stage;

  private Rehearsal(Logger log) {
    stage = new Stage(log);
  }

  /** Runs on the caller's thread, touching no socket or file, until done or no longer wanted. */
  public static void run(Logger log, BooleanSupplier wanted) {
    new Rehearsal(log).perform(wanted);
  }

  private void perform(BooleanSupplier wanted) {
    try (Actor first = new Actor(stage, 1, true);
        Actor second = new Actor(stage, 2, true);
        Actor replica = new Actor(stage, 3, true)) {
      formCluster(first, second, replica);
      first.send("FUNCTION", "LOAD", LIBRARY);
      first.send(traffic(KEYS));
      byte[] traffic = traffic(KEYS_WRITTEN_IN_A_HOLD);
      for (int trip = 0; trip < ROUND_TRIPS && wanted.getAsBoolean(); trip++) {
        boolean large = trip % ROUND_TRIPS_PER_LARGE_ONE == 0;
        move(first, second, large ? MANY_SLOTS : FEW_SLOTS, traffic);
        failOver(second, replica, traffic);
        failOver(replica, second, traffic);
        move(second, first, large ? MANY_SLOTS : FEW_SLOTS, traffic);
        if (trip == 0) {
          moveCollections(first, second);
        }
      }
    }
  }

  /** Each type has code of its own, which a target may never have run. */
  private void moveCollections(Actor first, Actor second) {
    first.send(collections(0, ELEMENTS));
    move(first, second, MANY_SLOTS, collections(ELEMENTS, 1));
    move(second, first, MANY_SLOTS, collections(ELEMENTS + 1, 1));
    first.send("UNLINK", "{b}hash", "{b}list", "{b}set", "{b}zset", "{b}stream");
  }

  private void formCluster(Actor first, Actor second, Actor replica) {
    var formation = new ClusterFormation(stage::pollUntil);
    List<Actor> all = List.of(first, second, replica);
    try {
      formation.form(List.of(first), 1);
      formation.introduce(all);
      stage.runUntil(() -> all.stream().allMatch(actor -> knowsBatonNodes(actor, all.size())));
      formation.replicate(replica, second);
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("the rehearsal's cluster did not form", e);
    }
    stage.runUntil(() -> !second.node().moves().ledger().inSyncReplicas().isEmpty());
  }

  private static boolean knowsBatonNodes(Actor actor, int count) {
    var topology = actor.node().cluster().topology();
    return topology.isFullyCovered()
        && topology.members().stream().filter(Member::isBaton).count() == count;
  }

  private void move(Actor source, Actor target, int slots, byte[] traffic) {
    source.send(
        "CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "0", "" + (slots - 1), "NODE", target.id());
    source.send(traffic);
    stage.runUntil(source.node().moves()::isHandingOver);
    source.send(traffic);
    if (slots == MANY_SLOTS) {
      source.send("CLUSTER", "GETSLOTMIGRATIONS");
      source.send("CLUSTER", "SLOTS");
    }
    stage.runUntil(
        () -> !source.node().moves().hasOpenJob() && !target.node().moves().hasOpenJob());
    JobReport report = source.node().moves().reports().getFirst();
    if (!report.state().equals("success")) {
      throw new IllegalStateException("a rehearsed move failed: " + report.message());
    }
  }

  private void failOver(Actor primary, Actor replica, byte[] traffic) {
    replica.send("CLUSTER", "FAILOVER");
    stage.runUntil(primary.node().cluster().failover()::isSealed);
    primary.send(traffic);
    stage.runUntil(primary.node().replication()::hasPrimarysData);
  }

  /** Writes and reads keys all over the slots. */
  private static byte[] traffic(int keys) {
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    String value = "v".repeat(100);
    for (int i = 0; i < keys; i++) {
      requests.writeBytes(RespWriter.encode("SET", "key:" + i, value));
      requests.writeBytes(RespWriter.encode("GET", "key:" + i));
      if (i % KEYS_PER_SCRIPT == 0) {
        requests.writeBytes(RespWriter.encode("EVAL", SCRIPT, "1", "key:" + i, value));
      }
    }
    return requests.toByteArray();
  }

  /** Adds to a collection of each type, all in a slot that moves. */
  private static byte[] collections(int first, int count) {
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    for (int i = first; i < first + count; i++) {
      String element = "element:" + i;
      requests.writeBytes(RespWriter.encode("HSET", "{b}hash", element, element));
      requests.writeBytes(RespWriter.encode("RPUSH", "{b}list", element));
      requests.writeBytes(RespWriter.encode("SADD", "{b}set", element));
      requests.writeBytes(RespWriter.encode("ZADD", "{b}zset", Integer.toString(i), element));
      requests.writeBytes(RespWriter.encode("XADD", "{b}stream", "*", "field", element));
    }
    return requests.toByteArray();
  }
}
