package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.remote.admin.SlotMove;
import io.baton.verify.bench.Keys;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Valkey and Redis replicas, when Baton has something to send that they cannot take. */
class PeerReplicasTest {
  private static final int LAST_SLOT = KeySlot.COUNT - 1;

  @TempDir Path dir;

  @Test
  void aValkeyReplicaThatJoinsTheTargetOfAMoveGetsTheKeys() throws Exception {
    try (var valkey =
            NodeProcess.start(
                Programs.server("valkey-server"),
                dir.resolve("valkey"),
                "--cluster-enabled",
                "yes");
        var cluster =
            new LocalCluster(
                ServerProgram.baton(), dir, List.of("--repl-diskless-sync-delay", "0"))) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(2));
      NodeProcess source = nodes.getFirst();
      NodeProcess target = nodes.getLast();

      cluster.form(List.of(source), 1);
      cluster.joinShard(List.of(target));
      for (NodeProcess node : nodes) {
        Ports ports = valkey.ports();
        node.require(
            "CLUSTER", "MEET", valkey.endpoint().host(), "" + ports.client(), "" + ports.bus());
      }
      var data = new Keys(20_000, 0, LAST_SLOT);
      data.loadInto(source);
      source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "10kb");
      SlotMove move = SlotMove.start(source, target, 0, LAST_SLOT);
      eventually(() -> assertThat(move.status().number("copied_bytes")).isPositive());

      eventually(() -> valkey.require("CLUSTER", "REPLICATE", target.id()));
      eventually(() -> assertThat(log(valkey)).contains("slots are moving"));
      source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "0");

      assertThat(move.awaitEnd(Duration.ofMinutes(1)).hasSucceeded()).isTrue();
      eventually(() -> assertThat(valkey.require("DBSIZE").asLong()).isEqualTo(data.count()));
    }
  }

  @Test
  void aRedisReplicaKeepsItsDataWhileItCouldNotLoadASnapshot() throws Exception {
    try (var baton =
            NodeProcess.start(
                ServerProgram.baton(), dir.resolve("baton"), "--repl-diskless-sync-delay", "0");
        var redis = NodeProcess.start(Programs.server("redis-server"), dir.resolve("redis"))) {
      redis.require("SET", "own", "v");
      baton.require("HSETEX", "h", "EX", "1000", "FIELDS", "1", "f", "v");

      redis.require("REPLICAOF", baton.endpoint().host(), "" + baton.endpoint().port());

      String refusal = "hash fields have deadlines";
      eventually(
          () ->
              assertThat(log(redis).lines().filter(line -> line.contains(refusal)))
                  .hasSizeGreaterThan(1));
      assertThat(redis.require("GET", "own").asText()).isEqualTo("v");
      baton.require("HPERSIST", "h", "FIELDS", "1", "f");
      eventually(() -> assertThat(redis.require("EXISTS", "h").asLong()).isOne());

      baton.require("HEXPIRE", "h", "1000", "FIELDS", "1", "f");
      eventually(
          () -> assertThat(redis.require("INFO").asText()).contains("master_link_status:down"));
      assertThat(redis.require("HGET", "h", "f").asText()).isEqualTo("v");
    }
  }

  private static String log(NodeProcess node) throws Exception {
    return Files.readString(node.dir().resolve(NodeProcess.LOG_FILE));
  }
}
