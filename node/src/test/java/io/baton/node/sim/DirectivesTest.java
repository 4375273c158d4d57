package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the directives that have no test of their own do. */
class DirectivesTest extends Scenario {
  private static final String NO_DELAY = "repl-diskless-sync-delay 0";

  @Test
  void aReplicaWithoutItsLinkMayRefuseToServe() {
    SimNode primary = sim.node("primary", NO_DELAY).start();
    primary.run("SET k v");
    SimNode replica = replicaOf(primary, "replica-serve-stale-data no", "replica-announced no");
    assertThat(replica.call("GET k")).isEqualTo("v");
    assertThat(replica.info("replica_announced")).isEqualTo("0");

    primary.crash();
    sim.pollUntil("the link is down", () -> replica.info("master_link_status").equals("down"));
    assertThat(replica.call("GET k")).contains("MASTERDOWN");
    assertThat(replica.call("EVAL", "return 1", 0)).contains("MASTERDOWN");
    String allowed = "#!lua flags=no-writes,allow-stale\nreturn ";
    assertThat(replica.call("EVAL", allowed + "'fine'", 0)).isEqualTo("fine");
    assertThat(replica.call("EVAL", allowed + "redis.call('get', 'k')", 0))
        .contains("stale replica");
    replica.run("CONFIG SET replica-serve-stale-data yes");
    assertThat(replica.call("GET k")).isEqualTo("v");
  }

  @Test
  void aReplicaMayKeepItsOwnMaxmemory() {
    SimNode primary = sim.node("primary", NO_DELAY).start();
    SimNode replica =
        replicaOf(
            primary,
            "replica-ignore-maxmemory no",
            "maxmemory 1",
            "maxmemory-policy allkeys-random");
    primary.run("RPUSH list a");
    sim.pollUntil("the replica has evicted", () -> replica.info("evicted_keys").equals("1"));

    primary.run("LSET list 0 b");
    sim.pollUntil("the replica goes on", () -> replica.isInStepWith(primary));
    assertThat(primary.info("sync_full")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"repl-diskless-sync no", "repl-diskless-sync-max-replicas 1"})
  void aFullSyncNeedNotWait(String directive) {
    SimNode primary = sim.node("primary", "repl-diskless-sync-delay 1000000", directive).start();
    assertThat(replicaOf(primary).info("master_link_status")).isEqualTo("up");
  }

  @Test
  void theBacklogIsFreedAWhileAfterTheLastReplica() {
    SimNode primary = sim.node("primary", NO_DELAY, "repl-backlog-ttl 5").start();
    SimNode replica = replicaOf(primary);
    fill(primary, "k", 100, 10_000);
    sim.runFor(6000);
    replica.crash();
    sim.runFor(3000);
    assertThat(Long.parseLong(primary.info("repl_backlog_histlen"))).isGreaterThan(1_000_000);
    sim.pollUntil(
        "it is freed", () -> Long.parseLong(primary.info("repl_backlog_histlen")) < 100_000);
  }

  @Test
  void aShutdownWaitsForReplicasAsLongAsItIsTold() {
    SimNode primary = sim.node("primary", NO_DELAY, "shutdown-timeout 2").start();
    replicaOf(primary).pause();
    primary.run("SET k v");
    primary.terminate();
    sim.runFor(1500);
    assertThat(primary.isUp()).isTrue();
    sim.runFor(1000);
    assertThat(primary.isUp()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"save,'',1", "nosave now,60 1,0", "default,60 1,1"})
  void sigtermTakesTheOptionsOfShutdown(String options, String savePoints, long kept) {
    SimNode node = sim.node("node").start();
    node.run("CONFIG SET shutdown-on-sigterm", options, "save", savePoints);
    node.run("SET k v");
    node.terminate();
    sim.runUntil("it has stopped", () -> !node.isUp());
    assertThat(node.start().run("DBSIZE").asLong()).isEqualTo(kept);
  }

  @Test
  void aSafeShutdownLeavesNoSlotUnserved() {
    SimNode node = sim.node("node", "cluster-enabled yes").start();
    node.run("CLUSTER ADDSLOTS 0");
    assertThat(node.call("SHUTDOWN SAFE")).contains("Errors trying to SHUTDOWN");
    app.connect(node).send("SHUTDOWN SAFE FORCE");
    sim.runUntil("it has stopped", () -> !node.isUp());
  }

  @Test
  void nothingExpiresOrIsEvictedInImportMode() {
    SimNode node = sim.node("node", "import-mode yes", "maxmemory-policy allkeys-random").start();
    node.run("SET k v PX 10");
    node.run("CONFIG SET maxmemory 1");
    sim.runFor(1000);
    assertThat(node.run("DBSIZE").asLong()).isEqualTo(1);
    node.run("CONFIG SET maxmemory 0 import-mode no");
    sim.pollUntil("the key expires", () -> node.info("expired_keys").equals("1"));
  }

  @Test
  void nodesWithOneHashSeedShareAScan() {
    SimNode primary = sim.node("primary", NO_DELAY, "hash-seed same").start();
    fill(primary, "k", 2000, 1);
    List<SimNode> nodes = List.of(primary, replicaOf(primary, "hash-seed same"));
    Set<String> seen = new HashSet<>();
    String cursor = "0";
    int turn = 0;
    do {
      List<Reply> page = nodes.get(turn++ % 2).run("SCAN", cursor, "COUNT", 100).asList();
      cursor = page.getFirst().asText();
      page.getLast().asList().forEach(key -> seen.add(key.asText()));
    } while (!cursor.equals("0") && turn < 1000);
    assertThat(seen).hasSize(2000);
    assertThat(cursor).isEqualTo("0");
  }

  @Test
  void aNodeMayCallItselfRedis() {
    assertThat(sim.node("node", "extended-redis-compatibility yes").start().call("HELLO"))
        .contains("redis")
        .doesNotContain("baton");
  }

  @Test
  void aClusterNodeMayWithholdShardChannelsAndSlotStatistics() {
    SimNode node = sim.node("node", "cluster-enabled yes").start();
    node.run("CLUSTER ADDSLOTS 3300");
    String statistics = "CLUSTER SLOT-STATS SLOTSRANGE 3300 3300";
    assertThat(node.call("SPUBLISH b m")).doesNotContain("CLUSTERDOWN");
    assertThat(node.call(statistics)).contains("cpu-usec");

    node.run("CONFIG SET cluster-allow-pubsubshard-when-down no cluster-slot-stats-enabled no");
    assertThat(node.call("SPUBLISH b m")).contains("CLUSTERDOWN");
    assertThat(node.call(statistics)).contains("key-count").doesNotContain("cpu-usec");
  }

  @Test
  void valkeysReplicationUserMovesSlots() {
    String[] settings = {
      "user node on >word +psync +replconf +ping +cluster|syncslots",
      "primaryuser node",
      "primaryauth word",
      "cluster-slot-migration-log-max-len 0"
    };
    var cluster =
        new SimCluster(
            sim,
            List.of(
                SimCluster.Shard.of(sim, "a", 1, settings),
                SimCluster.Shard.of(sim, "b", 1, settings)));
    SimNode source = cluster.primaries().getFirst();
    SimNode target = cluster.primaries().getLast();
    source.run("SET b value");
    source.run("CLUSTER MIGRATESLOTS SLOTSRANGE 3300 3300 NODE", target.id());
    sim.pollUntil("the slot has moved", () -> target.call("GET b").equals("value"));
    sim.pollUntil("no move is listed", () -> source.jobs().isEmpty());
  }

  @Test
  void aForgottenNodeIsKeptOutAsLongAsItIsTold() {
    var cluster =
        new SimCluster(
            sim,
            Stream.of("a", "b", "c")
                .map(name -> SimCluster.Shard.of(sim, name, 0, "cluster-blacklist-ttl 0"))
                .toList());
    SimNode first = cluster.primaries().getFirst();
    SimNode last = cluster.primaries().getLast();
    first.run("CLUSTER FORGET", last.id());
    first.run("CLUSTER MEET", last.endpoint().host(), last.endpoint().port());
    sim.runFor(5000);
    assertThat(first.call("CLUSTER NODES")).contains(last.id());
  }

  private SimNode replicaOf(SimNode primary, String... settings) {
    SimNode replica = sim.node("replica", settings).start();
    replica.run("REPLICAOF", primary.endpoint().host(), primary.endpoint().port());
    sim.pollUntil("the replica has synced", () -> replica.isInStepWith(primary));
    return replica;
  }
}
