package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalController;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Job;
import io.baton.controller.model.Status;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import io.baton.verify.bench.Keys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Three shards become more and then two, by {@code baton cluster}, while real clients work. */
@Timeout(600)
class ScalingUnderLoadTest {
  private static final int BALLAST_KEYS = 30_000;

  @TempDir Path dir;

  /** What befalls the controller in the middle of a job. */
  enum Mishap {
    NONE,
    LEADER_OF_THREE_IS_KILLED,
    LONE_CONTROLLER_IS_RESTARTED
  }

  @Test
  @Tag("long")
  void clientsNoticeNothingThoughTheControllerIsKilled() throws Exception {
    growAndShrink(4, 0, Mishap.LONE_CONTROLLER_IS_RESTARTED);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void norDoTheyWithSixShardsAndReplicas(Mishap mishap) throws Exception {
    growAndShrink(6, 1, mishap);
  }

  private void growAndShrink(int mostShards, int replicas, Mishap mishap) throws Exception {
    List<String> directives = List.of("--repl-diskless-sync-delay", "0", "--save", "");
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, directives);
        var controllers =
            new Controllers(dir, mishap == Mishap.LEADER_OF_THREE_IS_KILLED ? 3 : 1)) {
      List<NodeProcess> founders = cluster.startNodes(Ports.free(3 * (1 + replicas)));
      controllers.cluster("create " + names(founders) + " --replicas " + replicas + " --yes");
      List<NodeProcess> primaries = loadBallast(founders);
      Endpoint seed = primaries.getFirst().endpoint();

      try (var jedis = new CheckedTraffic(StockClient.connect(StockClient.Library.JEDIS, seed));
          var lettuce = new CheckedTraffic(StockClient.connect(StockClient.Library.LETTUCE, seed));
          var valkey =
              new CheckedTraffic(StockClient.connect(StockClient.Library.VALKEY_JAVA, seed))) {
        for (int i = 0; i < mostShards - 3; i++) {
          List<NodeProcess> shard = cluster.startNodes(Ports.free(1 + replicas));
          change(controllers, "add-shard " + names(shard), i == 0 ? mishap : Mishap.NONE);
          primaries.add(shard.getFirst());
        }
        assertEvenShares(controllers, mostShards);
        for (int i = 1; i <= mostShards - 2; i++) {
          change(
              controllers,
              "remove-shard " + primaries.get(i).endpoint(),
              i == 2 ? mishap : Mishap.NONE);
        }
        assertEvenShares(controllers, 2);
        List.of(jedis, lettuce, valkey).forEach(CheckedTraffic::awaitFullLap);
      }

      assertThat(keys(primaries.getFirst()) + keys(primaries.getLast()))
          .isEqualTo(BALLAST_KEYS + 3 * CheckedTraffic.KEYS);
    }
  }

  private static void change(Controllers controllers, String request, Mishap mishap)
      throws Exception {
    if (mishap == Mishap.NONE) {
      assertThat(controllers.cluster(request + " --yes")).contains("held writes to their slots");
      return;
    }
    controllers.cluster(request + " --yes --detach --parallel 1 --bandwidth 500kb");
    assertThat(controllers.awaitLatestJob(job -> job.copiedBytes() > 0).isOpen()).isTrue();
    Endpoint killed = controllers.killLeader();
    if (mishap == Mishap.LONE_CONTROLLER_IS_RESTARTED) {
      controllers.start(killed);
    }
    Job ended = controllers.awaitLatestJob(job -> !job.isOpen());
    assertThat(ended.state()).as(ended.message()).isEqualTo(Job.Phase.SUCCEEDED);
    if (mishap == Mishap.LEADER_OF_THREE_IS_KILLED) {
      controllers.start(killed);
    }
  }

  private static void assertEvenShares(Controllers controllers, int shards) throws Exception {
    Status status = controllers.client().status();
    assertThat(status.problems()).isEmpty();
    assertThat(status.shards())
        .hasSize(shards)
        .allMatch(shard -> Math.abs(shard.slots().size() - KeySlot.COUNT / shards) <= shards);
  }

  /** Gives the primaries. */
  private static List<NodeProcess> loadBallast(List<NodeProcess> nodes) throws IOException {
    List<NodeProcess> primaries = new ArrayList<>();
    for (NodeProcess node : nodes) {
      if (!node.self().isReplica()) {
        SlotSet.Range slots = node.self().slots().ranges().getFirst();
        new Keys(BALLAST_KEYS, slots.first(), slots.last()).loadInto(node);
        primaries.add(node);
      }
    }
    return primaries;
  }

  private static String names(List<NodeProcess> nodes) {
    return String.join(" ", LocalController.names(nodes));
  }

  private static long keys(NodeProcess node) throws IOException {
    return node.require("DBSIZE").asLong();
  }
}
