package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Status;
import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code baton cluster restart}, under load. This test stands in for a service manager. */
@Timeout(600)
class RollingRestartTest {
  @TempDir Path dir;

  @Test
  void aPairIsRestartedUnnoticed() throws Exception {
    try (var group =
            LocalGroup.start(ServerProgram.baton(), dir, Ports.free(2), _ -> List.of("--save="));
        var controllers = new Controllers(dir, 1)) {
      Endpoint primary = group.awaitPrimary().endpoint();
      controllers.cluster("adopt " + primary + " --yes");

      try (var client = new StockIncrementer(primary.host(), primary.port());
          var load = Increments.oneByOne(client)) {
        restartAll(controllers, group.nodes());
        load.awaitProgress();

        assertThat(load.finish())
            .isEqualTo(group.awaitPrimary().require("GET", Increments.KEY).asLong());
      }
      assertThatThrownBy(() -> controllers.cluster("restart --yes --exec false"))
          .hasMessageContaining("the command exited with code 1");
      assertThat(controllers.client().status().problems()).isEmpty();
    }
  }

  @Test
  @Tag("long")
  void soIsAClusterOfThreeShards() throws Exception {
    try (var cluster =
            LocalCluster.start(
                ServerProgram.baton(), dir, 3, 1, "--save=", "--repl-diskless-sync-delay=0");
        var controllers = new Controllers(dir, 1)) {
      Endpoint seed = cluster.nodes().getFirst().endpoint();
      controllers.cluster("adopt " + seed + " --yes");

      try (var traffic = new CheckedTraffic(StockClient.connect(StockClient.Library.JEDIS, seed))) {
        restartAll(controllers, cluster.nodes());
        traffic.awaitFullLap();
      }
    }
  }

  /** The command leaves a note, on which this thread restarts the node, and so may return first. */
  private void restartAll(Controllers controllers, List<NodeProcess> nodes) throws Exception {
    Path script =
        Files.writeString(
            dir.resolve("restart.sh"), "touch \"$(dirname \"$0\")/restart-$BATON_PORT\"");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    var rolling = new FutureTask<>(() -> controllers.cluster("restart --yes --exec " + script));
    Thread.ofPlatform().start(rolling);
    for (int restarted = 0; restarted < nodes.size() && !rolling.isDone(); restarted++) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> rolling.isDone() || nodes.stream().anyMatch(this::isDue));
      for (NodeProcess node : nodes.stream().filter(this::isDue).toList()) {
        Files.delete(note(node));
        node.stop();
        node.restart();
      }
    }
    assertThat(rolling.get()).endsWith("Restarted " + nodes.size() + " nodes.");
    assertThat(controllers.client().status().shards())
        .flatMap(Status.ShardStatus::nodes)
        .noneMatch(Status.Node::drained);
  }

  private boolean isDue(NodeProcess node) {
    return Files.exists(note(node));
  }

  private Path note(NodeProcess node) {
    return dir.resolve("restart-" + node.ports().client());
  }
}
