package io.baton.node.sim;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A synchronous shard with one counter, in a cluster whose other shards keep up the majority. It
 * notes the highest value that any client has been told.
 */
final class SyncShard {
  static final String KEY = MoveScenario.KEY;

  final Simulation sim;
  final SimCluster cluster;
  final SimNode primary;
  final List<SimNode> replicas;
  final SimNode replica;

  /** The primary of an asynchronous shard without replicas. */
  final SimNode other;

  private final ClientMachine app;
  private long highestTold;

  SyncShard(Simulation sim, int replicaCount, String... settings) {
    this.sim = sim;
    app = sim.clientMachine("counter");
    String[] all =
        Stream.concat(
                Stream.of(
                    "repl-diskless-sync-delay 0", "save ''", "cluster-allow-replica-migration no"),
                Stream.of(settings))
            .toArray(String[]::new);
    cluster =
        new SimCluster(
            sim,
            List.of(
                Shard.of(sim, "a", replicaCount, all),
                Shard.of(sim, "b", 0, all),
                Shard.of(sim, "c", 0, all)));
    primary = cluster.primaries().getFirst();
    replicas = cluster.shardOf(primary).replicas();
    replica = replicas.getFirst();
    other = cluster.primaries().getLast();
    turnOn(primary);
    awaitInSync(primary, replicaCount);
    send(primary, "INCR").success();
    // By then every replica has heard the set.
    sim.runFor(200);
  }

  void turnOn(SimNode node) {
    sim.pollUntil(
        "the mode is accepted", () -> node.call("CONFIG SET replication-mode sync").equals("OK"));
  }

  void awaitInSync(SimNode leader, int count) {
    String state = count == 0 ? "alone" : "in_sync";
    sim.pollUntil(
        leader + " has " + count + " in-sync replicas",
        () ->
            leader.info("role").equals("master")
                && leader
                    .call("INFO replication")
                    .contains("sync_state:" + state + "\r\nsync_replicas:" + count));
  }

  /** Sends INCR or GET on a new connection. */
  Answer send(SimNode node, String command) {
    Answer answer = app.connect(node).send(command, KEY);
    answer.whenDone(
        () ->
            highestTold =
                Math.max(
                    highestTold,
                    answer.text().matches("\\d+") ? Long.parseLong(answer.text()) : 0));
    return answer;
  }

  /** Keeps the primary's stream from its replicas, and sends an increment. */
  Answer sendUnreplicated() {
    replicas.forEach(primary::blockTo);
    Answer answer = send(primary, "INCR");
    sim.runFor(20);
    return answer;
  }

  void isolate(SimNode node) {
    cluster.nodes().stream().filter(each -> !each.equals(node)).forEach(node::partitionFrom);
  }

  SimNode awaitSuccessor() {
    Predicate<SimNode> leads =
        node -> node.isServing() && !node.latestNode().replication().isReplica();
    sim.runUntil("a replica leads", () -> replicas.stream().anyMatch(leads));
    return replicas.stream().filter(leads).findFirst().orElseThrow();
  }

  /**
   * Ends all faults, starts the nodes that are down, and gives what any node serves after a while.
   */
  OptionalLong settle() {
    sim.heal();
    cluster.nodes().forEach(node -> node.disk().setDelay(0));
    cluster.nodes().stream().filter(node -> !node.isUp()).forEach(SimNode::start);
    sim.runFor(8000);
    return cluster.nodes().stream()
        .map(node -> node.call("GET", KEY))
        .filter(reply -> !reply.startsWith("-"))
        .mapToLong(reply -> reply.equals(Answer.NIL) ? 0 : Long.parseLong(reply))
        .findAny();
  }

  /** Whether the counter comes to be served with less than a client was told. */
  boolean goesBack() {
    return settle().orElse(highestTold) < highestTold;
  }
}
