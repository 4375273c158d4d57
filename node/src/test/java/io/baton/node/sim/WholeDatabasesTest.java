package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases in a cluster. Database 1 is sharded, and 3 is whole, in a slot of the source's. */
class WholeDatabasesTest extends Scenario {
  private static final String[] SETTINGS = {
    "cluster-databases 2",
    "repl-diskless-sync-delay 0",
    "appendonly yes",
    "cluster-node-timeout 2000"
  };
  private static final int SLOT = DatabaseLayout.slotOfWhole(3);

  private final SimCluster cluster =
      new SimCluster(
          sim, List.of(Shard.of(sim, "source", 1, SETTINGS), Shard.of(sim, "target", 1, SETTINGS)));
  private final SimNode source = cluster.primaries().getFirst();
  private final SimNode target = cluster.primaries().getLast();
  private final SimNode targetReplica = cluster.shards().getLast().replicas().getFirst();

  @Test
  void onlyAClientThatKnowsThemSelectsAWholeOne() {
    SimClient plain = app.connect(source);
    assertThat(plain.call("SELECT 1")).isEqualTo("OK");
    assertThat(plain.call("SELECT 3"))
        .startsWith("-ERR DB index is out of range")
        .contains("baton proxy");
    assertThat(plain.call("CLIENT CAPA other baton-databases")).isEqualTo("OK baton-databases");
    assertThat(plain.call("SELECT 3")).isEqualTo("OK");
    assertThat(plain.call("SELECT 16")).isEqualTo("-ERR DB index is out of range");
  }

  @Test
  void aWholeOneTakesAnyKeysTogether() {
    SimClient client = in(3, source);
    assertThat(client.call("MSETNX a 1 b 2 c 3")).isEqualTo("1");
    assertThat(client.call("RENAME a d")).isEqualTo("OK");
    assertThat(client.call("EVAL", "return redis.call('GET', 'b') .. redis.call('GET', 'd')", 0))
        .isEqualTo("21");
    client.call("RPUSH order b c d");
    assertThat(client.call("SORT order BY * GET *")).isEqualTo("[1, 2, 3]");
    assertThat(source.call("CLUSTER SLOT-STATS SLOTSRANGE", SLOT, SLOT)).contains("key-count, 4,");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET a",
        "DBSIZE",
        "KEYS *",
        "SCAN 0",
        "RANDOMKEY",
        "FLUSHDB",
        "EVAL 'return 1' 0"
      })
  void otherShardsSendItsCommandsOn(String command) {
    assertThat(in(3, target).call(command)).isEqualTo("-MOVED " + SLOT + " " + source.endpoint());
  }

  @Test
  void aSelectionHoldsForTheRestOfItsPipeline() {
    SimClient client = in(0, source);
    client.queue("SELECT 3");
    client.queue("SET a whole");
    client.queue("SELECT 0");
    Answer inFirst = client.send("GET a");

    assertThat(inFirst.text()).startsWith("-MOVED 15495");
    assertThat(in(3, source).call("GET a")).isEqualTo("whole");
    awaitCalm();
    assertThat(digestOf(cluster.shardOf(source).replicas().getFirst())).isEqualTo(digestOf(source));
  }

  @Test
  void nothingCrossesBetweenAWholeOneAndAnother() {
    SimClient client = in(0, source);
    client.call("SET b 1");
    assertThat(client.call("MOVE b 3")).contains("whole database");
    assertThat(client.call("COPY b b DB 3")).contains("whole database");
    assertThat(client.call("EVAL", "return redis.call('SELECT', 3)", 0)).contains("whole database");
    assertThat(client.call("MOVE b 1")).isEqualTo("1");
  }

  @Test
  void aMoveTakesEveryDatabaseWithItsWrites() {
    List<SimClient> clients = List.of(in(0, source), in(1, source), in(3, source));
    for (int i = 0; i < 90; i++) {
      clients.get(i % 3).call("SET", "{3}" + i, "v".repeat(10_000));
    }
    source.run("CONFIG SET slot-migration-max-bandwidth 1mb");
    startMove();
    int rounds = 0;
    for (; rounds < 50; rounds++) {
      clients.forEach(client -> client.send("INCR {3}n").success());
      clients.getLast().send("INCR untagged").success();
      sim.runFor(10);
      if (rounds == 40) {
        // Its snapshot then has the staged keys.
        targetReplica.crash();
        targetReplica.start();
        target.run("BGREWRITEAOF");
      }
    }
    awaitCalm();
    target.crash();
    target.start();
    awaitCalm();

    SimNode owner = cluster.shardOf(target).primary();
    for (int database : List.of(0, 1, 3)) {
      assertThat(in(database, owner).call("GET {3}n")).isEqualTo("" + rounds);
      assertThat(in(database, owner).call("DBSIZE")).isEqualTo(database == 3 ? "32" : "31");
    }
    assertThat(digestOf(targetReplica)).isEqualTo(digestOf(target));
    assertThat(source.call("INFO keyspace")).doesNotContain("db");
  }

  @Test
  void aFlushOfAWholeOneMovesWithIt() {
    SimClient client = in(3, source);
    for (int i = 0; i < 50; i++) {
      client.call("SET", i, "v".repeat(10_000));
    }
    source.run("CONFIG SET slot-migration-max-bandwidth 1mb");
    startMove();
    sim.runFor(200);
    client.call("FLUSHDB");
    client.call("SET after 1");
    awaitCalm();

    assertThat(in(3, target).call("KEYS *")).isEqualTo("[after]");
  }

  @Test
  void itDoesNotMoveKeyByKey() {
    in(3, source).call("SET a 1");
    assertThat(source.call("CLUSTER SETSLOT", SLOT, "MIGRATING", cluster.id(target)))
        .contains("has a whole database");
    assertThat(source.call("CLUSTER SETSLOT", SLOT, "NODE", cluster.id(target)))
        .contains("still hold keys");
  }

  @Test
  void aTargetThatWouldShardItRefusesTheMove() {
    in(3, source).call("SET a 1");
    target.configure("cluster-databases 4").crash();
    target.start();
    awaitCalm();
    if (!cluster.shardOf(target).primary().equals(target)) {
      target.run("CLUSTER FAILOVER");
      sim.runFor(500);
    }
    startMove();
    awaitCalm();

    assertThat(source.jobs().getFirst().message()).contains("cluster-databases 4");
    assertThat(in(3, source).call("GET a")).isEqualTo("1");
  }

  @Test
  void aReplicaThatWouldShardItIsDroppedBeforeItsFirstWrite() {
    SimNode replica = cluster.shardOf(source).replicas().getFirst();
    replica.configure("cluster-databases 4").crash();
    replica.start();
    awaitCalm();
    Moment dropped = source.whenLogs("database 3 is in use");
    in(3, source).call("SET a 1");
    dropped.await();
    sim.runFor(3000);

    assertThat(replica.call("INFO keyspace")).doesNotContain("db3");
    assertThat(replica.info("master_link_status")).isEqualTo("down");
  }

  @Test
  void aNodeDoesNotStartOnAFileWhoseKeysWouldChangeSlots() {
    in(3, source).call("SET a 1");
    source.run("BGREWRITEAOF");
    sim.runFor(1000);
    source.configure("cluster-databases 4").crash();
    Moment refusal = source.whenLogs("its database 3 is whole");
    source.launch();
    refusal.await();

    assertThat(source.isUp()).isFalse();
  }

  private SimClient in(int database, SimNode node) {
    SimClient client = app.connect(node);
    client.send("CLIENT CAPA baton-databases").success();
    client.send("SELECT", database).success();
    return client;
  }

  private void startMove() {
    sim.runFor(200);
    assertThat(cluster.migrate(source, SlotSet.of(SLOT), target)).isEqualTo("OK");
  }

  private void awaitCalm() {
    sim.pollUntil(
        "the cluster is calm",
        () -> !cluster.hasOpenJob() && cluster.isInStep() && cluster.agreesOnOwners());
  }
}
