package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.remote.admin.SlotMove;
import io.baton.remote.blocking.RespClient;
import io.baton.verify.bench.Keys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** A shard hands all its slots to a new node, which is lost in the middle of the copy. */
class LostTargetTest {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final int LAST_SLOT = KeySlot.COUNT - 1;

  private final Keys data = new Keys(20_000, 0, LAST_SLOT);
  private LocalCluster cluster;
  private NodeProcess source;
  private NodeProcess target;

  @BeforeEach
  void startCluster(@TempDir Path dir) throws Exception {
    cluster =
        new LocalCluster(ServerProgram.baton(), dir, List.of("--repl-diskless-sync-delay", "0"));
    List<NodeProcess> nodes = cluster.startNodes(Ports.free(3));
    source = nodes.getFirst();
    target = nodes.getLast();
    cluster.form(nodes.subList(0, 2), 1);
    cluster.joinShard(List.of(target));
    data.loadInto(source);
  }

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  @Test
  void moveToAKilledTargetRollsBackUnnoticed() throws Throwable {
    assertRollsBack(target::kill, target::restart);
  }

  @Test
  @Tag("long")
  void moveToAFrozenTargetRollsBackUnnoticed() throws Throwable {
    assertRollsBack(
        () -> Programs.signal("STOP", target.pid()), () -> Programs.signal("CONT", target.pid()));
  }

  private void assertRollsBack(Executable fault, Executable repair) throws Throwable {
    try (var traffic =
        new CheckedTraffic(StockClient.connect(StockClient.Library.JEDIS, source.endpoint()))) {
      traffic.awaitFullLap();
      source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "50kb");
      SlotMove move = SlotMove.start(source, target, 0, LAST_SLOT);
      await().atMost(LIMIT).until(() -> move.status().number("copied_bytes") > 0);

      fault.execute();
      source.require("CONFIG", "SET", "cluster-node-timeout", "1000");

      SlotMove.Status job = move.awaitEnd(LIMIT);
      assertThat(job.text("state")).isEqualTo("failed");
      assertThat(job.text("message")).contains("target");
      traffic.awaitFullLap();
      assertOwnsEverything(source);

      source.require(
          "CONFIG", "SET", "cluster-node-timeout", "15000", "slot-migration-max-bandwidth", "0");
      repair.execute();
      await()
          .atMost(LIMIT)
          .until(() -> SlotMove.jobs(target).stream().allMatch(SlotMove.Status::hasEnded));
      cluster.awaitSettled();
      assertThat(target.self().slots()).isEqualTo(SlotSet.EMPTY);
      assertThat(target.require("DBSIZE").asLong()).isZero();

      SlotMove.Status retry = SlotMove.start(source, target, 0, LAST_SLOT).awaitEnd(LIMIT);
      assertThat(retry.hasSucceeded()).as("%s", retry).isTrue();
      traffic.awaitFullLap();
      assertOwnsEverything(target);
    }
  }

  private void assertOwnsEverything(NodeProcess node) throws Exception {
    assertThat(node.self().slots()).hasToString("0-" + LAST_SLOT);
    assertThat(node.require("DBSIZE").asLong()).isEqualTo(data.count() + CheckedTraffic.KEYS);
    try (RespClient client = node.connect()) {
      for (int i = 0; i < data.count(); i++) {
        client.send("GET", data.get(i));
      }
      for (int i = 0; i < data.count(); i++) {
        assertThat(client.receive().asText()).isEqualTo(Keys.VALUE);
      }
    }
  }
}
