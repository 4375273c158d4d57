package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code baton cluster apply --if-removing}, on whose word the chart takes pods away. */
@Tag("long")
@Timeout(300)
class ApplyFileTest {
  @TempDir Path dir;

  @Test
  void itSucceedsOnlyOnceTheOtherNodesHaveNoWork() throws Exception {
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, List.of());
        var controllers = new Controllers(dir, 1)) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(2));
      NodeProcess first = nodes.getFirst();
      String one = "apply " + file(List.of(first)) + " --yes";
      String two = "apply " + file(nodes) + " --yes";
      controllers.cluster(one);
      first.require("SET", "key", "value");
      assertThat(controllers.cluster(two + " --if-removing")).contains("No node is left to remove");
      controllers.cluster(two);

      NodeProcess owner = first.require("DBSIZE").asLong() == 0 ? nodes.getLast() : first;
      NodeProcess other = owner.equals(first) ? nodes.getLast() : first;
      for (int i = 0; i < 200; i++) {
        owner.require("SET", "{key}" + i, "v".repeat(50_000));
      }
      controllers.cluster(
          "move %d --to %s --bandwidth 50kb --detach --yes"
              .formatted(KeySlot.of("key".getBytes(UTF_8)), other.endpoint()));
      long job = controllers.awaitLatestJob(any -> any.copiedBytes() > 0).id();
      assertThatThrownBy(() -> controllers.cluster(two + " --if-removing"))
          .hasMessageContaining("job " + job + " is running");

      controllers.cluster("cancel " + job);
      controllers.cluster(one + " --if-removing");
      assertThat(first.require("DBSIZE").asLong()).isEqualTo(201);
      assertThatThrownBy(() -> controllers.cluster(two))
          .hasMessageContaining(nodes.getLast().endpoint() + " may be about to go");
    }
  }

  private Path file(List<NodeProcess> nodes) throws IOException {
    return Files.writeString(
        dir.resolve(nodes.size() + ".yaml"),
        "shards: %d\nreplicas: 0\nnodes: %s\n"
            .formatted(nodes.size(), nodes.stream().map(NodeProcess::endpoint).toList()));
  }
}
