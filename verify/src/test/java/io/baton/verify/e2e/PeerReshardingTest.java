package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static io.baton.server.Servers.info;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.verify.commands.Contents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The logs, snapshots and streams of peers that have moved whole slots in their own way. */
class PeerReshardingTest {
  private static final String VALKEY = "valkey-server";

  /** The slot of {b}, which the first of two shards has. */
  private static final String MOVING = "3300";

  /** The slot of {a}, which the second has. */
  private static final String FLUSHED = "15495";

  @AutoClose private final Servers servers;
  private final Path directory;

  PeerReshardingTest(@TempDir Path directory) {
    this.directory = directory;
    servers = new Servers(directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {VALKEY, "redis-server"})
  void nodesStartOnTheLogsOfAPeerThatMovedASlotAndMovedItBack(String peer) throws Exception {
    List<Endpoint> shards = servers.cluster(peer, 2, "--appendonly", "yes");
    RespClient first = servers.connect(shards.getFirst());
    RespClient second = servers.connect(shards.getLast());
    first.require("SET", "{b}deleted", "v");
    first.require("HSET", "{b}hash", "field", "v");
    first.require("XADD", "{b}stream", "1-1", "field", "v");
    second.require("SET", "{a}stays", "v", "EX", "1000");
    move(peer, first, second);
    second.require("DEL", "{b}deleted");
    move(peer, second, first);

    List<Map<String, List<Object>>> written = new ArrayList<>();
    List<String> directories = new ArrayList<>();
    for (Endpoint shard : shards) {
      written.add(contents(shard));
      directories.add(directoryOf(shard));
    }
    for (Endpoint shard : shards) {
      assertThatIOException().isThrownBy(() -> servers.connect(shard).call("SHUTDOWN"));
      servers.kill(shard);
    }
    assertThat(written.getFirst()).hasSize(2);
    for (int i = 0; i < shards.size(); i++) {
      String log = Path.of(directories.get(i), "appendonlydir").toString();
      assertThat(new Invocation(directory, "check", log).end(0)).contains("a move of slots");
      servers.baton(
          "--dir",
          directories.get(i),
          "--port",
          "" + shards.get(i).port(),
          "--appendonly",
          "yes",
          "--cluster-enabled",
          "yes");
    }
    for (int i = 0; i < shards.size(); i++) {
      RespClient successor = servers.connect(shards.get(i));
      eventually(() -> assertThat(clusterInfo(successor)).contains("cluster_state:ok"));
      Contents.compare("shard " + i, contents(shards.get(i)), written.get(i));
    }
  }

  @Test
  void valkeyRefusesALogWithBatonsMoveUntilBatonHasShutDownOnIt() throws Exception {
    List<Endpoint> shards = servers.cluster("baton", 2, "--appendonly", "yes");
    RespClient source = servers.connect(shards.getFirst());
    RespClient target = servers.connect(shards.getLast());
    source.require("SET", "{b}moved", "v");
    move(VALKEY, source, target);
    eventually(() -> assertThat(target.require("CLUSTER", "SLOTSTATUS").asList()).isEmpty());
    String files = directoryOf(shards.getLast());
    servers.kill(shards.getLast());

    List<String> command = new ArrayList<>(Programs.server(VALKEY).command());
    command.addAll(
        List.of(
            "--port", "" + Servers.freeEndpoint().port(), "--dir", files, "--appendonly", "yes"));
    Path output = directory.resolve("refusal");
    Process refusing = new ProcessBuilder(command).redirectOutput(output.toFile()).start();
    try {
      eventually(() -> assertThat(refusing.isAlive()).isFalse());
    } finally {
      refusing.destroyForcibly();
    }
    assertThat(output).content().contains("unknown command 'BATON-MOVED-SLOTS'");

    Endpoint again =
        servers.baton("--dir", files, "--appendonly", "yes", "--cluster-enabled", "yes");
    assertThatIOException().isThrownBy(() -> servers.connect(again).call("SHUTDOWN"));
    Endpoint valkey = servers.valkey("--dir", files, "--appendonly", "yes");
    assertThat(servers.connect(valkey).require("GET", "{b}moved").asText()).isEqualTo("v");
  }

  @Test
  void aReplicaThatJoinsDuringValkeysImportFollowsItsFailureItsRepetitionAndAFlush()
      throws Exception {
    List<Endpoint> shards = servers.cluster(VALKEY, 2);
    RespClient source = servers.connect(shards.getFirst());
    RespClient target = servers.connect(shards.getLast());
    target.require("SET", "{a}flushed", "v");
    beginSlowImport(source, target);

    Endpoint successor = servers.baton("--cluster-enabled", "yes");
    RespClient replica = servers.connect(successor);
    replica.require("CLUSTER", "MEET", shards.getLast().host(), "" + shards.getLast().port());
    eventually(() -> replica.require("CLUSTER", "REPLICATE", id(target)));
    Servers.awaitCaughtUp(replica, target);
    assertThat(keysIn(MOVING, replica)).isPositive();
    for (RespClient node : List.of(target, replica)) {
      assertThat(node.require("DBSIZE").asLong()).isOne();
      assertThat(node.require("SCAN", "0", "COUNT", "1000").asList().getLast().asList()).hasSize(1);
      assertThat(node.require("RANDOMKEY").asText()).isEqualTo("{a}flushed");
    }

    source.require("CLUSTER", "CANCELSLOTMIGRATIONS");
    eventually(() -> assertThat(keysIn(MOVING, replica)).isZero());
    source.require("CONFIG", "SET", "rdb-key-save-delay", "0");
    move(VALKEY, source, target);
    target.require("CLUSTER", "FLUSHSLOT", FLUSHED, "ASYNC");
    Servers.awaitCaughtUp(replica, target);
    assertThat(keysIn(FLUSHED, replica)).isZero();
    assertThat(info(target)).containsEntry("sync_full", "1").containsEntry("sync_partial_ok", "0");

    Map<String, List<Object>> written = contents(shards.getLast());
    eventually(
        () -> {
          replica.call("CLUSTER", "FAILOVER");
          assertThat(info(replica)).containsEntry("role", "master");
        });
    Contents.compare("promoted", contents(successor), written);
  }

  @Test
  void aSnapshotWithHalfAnImportServesOnlyItsOwnKeysAndIsNotImported() throws Exception {
    List<Endpoint> shards = servers.cluster(VALKEY, 2);
    RespClient target = servers.connect(shards.getLast());
    target.require("SET", "{a}own", "v");
    beginSlowImport(servers.connect(shards.getFirst()), target);
    target.require("SAVE");
    String files = directoryOf(shards.getLast());
    servers.kill(shards.getLast());

    Endpoint successor = servers.baton("--dir", files, "--cluster-enabled", "yes");
    assertThat(keysIn(MOVING, servers.connect(successor))).isZero();
    assertThat(keysIn(FLUSHED, servers.connect(successor))).isOne();
    assertThat(
            new Invocation(directory, "import", Path.of(files, "dump.rdb"), servers.baton()).end(1))
        .contains("has a move of slots");
  }

  /** Valkey sends a large value at once, and then takes its time over the next. */
  private static void beginSlowImport(RespClient source, RespClient target) throws IOException {
    for (int i = 0; i < 200; i++) {
      source.require("SET", "{b}" + i, "v".repeat(30_000));
    }
    source.require("CONFIG", "SET", "rdb-key-save-delay", "300000");
    source.require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", MOVING, MOVING, "NODE", id(target));
    eventually(() -> assertThat(keysIn(MOVING, target)).isPositive());
  }

  private static void move(String peer, RespClient from, RespClient to) throws IOException {
    long keys = keysIn(MOVING, from);
    // Either peer refuses while it clears up after the last move.
    eventually(
        () -> {
          if (peer.equals(VALKEY)) {
            from.require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", MOVING, MOVING, "NODE", id(to));
          } else {
            to.require("CLUSTER", "MIGRATION", "IMPORT", MOVING, MOVING);
          }
        });
    eventually(
        () -> {
          assertThat(keysIn(MOVING, from)).isZero();
          assertThat(keysIn(MOVING, to)).isEqualTo(keys);
          to.require("EXISTS", "{b}");
        });
  }

  private static long keysIn(String slot, RespClient node) throws IOException {
    return node.require("CLUSTER", "COUNTKEYSINSLOT", slot).asLong();
  }

  private static String id(RespClient node) throws IOException {
    return node.require("CLUSTER", "MYID").asText();
  }

  private static String clusterInfo(RespClient node) throws IOException {
    return node.require("CLUSTER", "INFO").asText();
  }

  private String directoryOf(Endpoint node) throws IOException {
    return servers.connect(node).require("CONFIG", "GET", "dir").asList().getLast().asText();
  }

  private Map<String, List<Object>> contents(Endpoint node) throws IOException {
    return Contents.of(servers.connect(node), 1, /* exactDeadlines= */ true);
  }
}
