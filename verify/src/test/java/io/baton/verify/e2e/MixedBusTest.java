package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bus between two Baton nodes and a real Valkey one. */
class MixedBusTest {
  @TempDir Path dir;

  @Test
  void batonAndValkeyShareMessagesNamesAndFailures() throws Exception {
    try (var valkey =
            NodeProcess.start(
                Programs.server("valkey-server"),
                dir.resolve("valkey"),
                "--cluster-enabled",
                "yes",
                "--cluster-node-timeout",
                "2000");
        var cluster =
            new LocalCluster(
                ServerProgram.baton(), dir, List.of("--cluster-node-timeout", "2000"))) {
      List<NodeProcess> batons = cluster.startNodes(Ports.free(2));
      NodeProcess baton = batons.getFirst();
      cluster.form(List.of(baton, valkey, batons.getLast()), 3);

      for (List<NodeProcess> pair :
          List.of(List.of(baton, valkey), List.of(valkey, baton), batons)) {
        assertDelivers(pair.getFirst(), pair.getLast());
        assertAnnounces(pair.getFirst(), pair.getLast());
      }
      eventually(
          () -> !baton.clusterInfo().get("cluster_stats_compact_heartbeats_received").equals("0"));

      String victim = batons.getLast().id();
      batons.getLast().kill();
      for (NodeProcess survivor : List.of(baton, valkey)) {
        eventually(() -> nodes(survivor).matches("(?s).*" + victim + " \\S+ master,fail .*"));
      }
      assertThat(Files.readString(valkey.dir().resolve(NodeProcess.LOG_FILE)))
          .doesNotContainIgnoringCase("unknown extension", "invalid", "lightweight");
    }
  }

  /** Valkey is sent the first message with the full header, and later ones with the light one. */
  private static void assertDelivers(NodeProcess from, NodeProcess to) throws IOException {
    try (RespClient subscriber = to.connect()) {
      subscriber.require("SUBSCRIBE", "news");
      for (String message : List.of("first", "", "m".repeat(3_000_000))) {
        from.require("PUBLISH", "news", message);
        assertThat(subscriber.receive().asList().getLast().asText()).isEqualTo(message);
      }
    }
  }

  private static void assertAnnounces(NodeProcess from, NodeProcess to) throws IOException {
    from.require(
        "CONFIG SET cluster-announce-hostname localhost cluster-announce-client-ipv4 192.0.2.1 cluster-announce-client-port 99"
            .split(" "));
    String line = from.id() + " 192.0.2.1:99@" + from.ports().bus() + ",localhost ";
    eventually(() -> nodes(to).contains(line));
  }

  private static String nodes(NodeProcess node) throws IOException {
    return node.require("CLUSTER", "NODES").asText();
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(60)).until(condition);
  }
}
