package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plain Jedis, Lettuce and valkey-cli work through {@code baton proxy} while all behind it changes.
 */
@Timeout(600)
class ProxyUnderChangeTest {
  private static final List<String> DIRECTIVES =
      List.of("--repl-diskless-sync-delay", "0", "--save", "");

  @TempDir Path dir;

  /** One planned change. */
  private interface Change {
    void make() throws Exception;
  }

  @Test
  void aClusterScalesOutSwitchesPrimariesAndScalesIn() throws Exception {
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, DIRECTIVES);
        var controllers = new Controllers(dir, 1)) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(4));
      controllers.cluster(
          "create "
              + nodes.get(0).endpoint()
              + " "
              + nodes.get(1).endpoint()
              + " --replicas 1 --yes");
      noticeNothingOf(
          nodes.getFirst(),
          List.of(
              () ->
                  controllers.cluster(
                      "add-shard "
                          + nodes.get(2).endpoint()
                          + " "
                          + nodes.get(3).endpoint()
                          + " --yes"),
              () -> switchPrimary(nodes.subList(0, 2)),
              () -> switchPrimary(nodes.subList(2, 4)),
              () -> controllers.cluster("remove-shard " + nodes.getFirst().endpoint() + " --yes")));
    }
  }

  @Test
  void aStandaloneGroupSwitchesPrimaries() throws Exception {
    try (var group = LocalGroup.start(ServerProgram.baton(), dir, Ports.free(2), _ -> DIRECTIVES)) {
      noticeNothingOf(group.awaitPrimary(), Collections.nCopies(4, group::switchOver));
    }
  }

  private void noticeNothingOf(NodeProcess seed, List<Change> changes) throws Exception {
    Peers.executable("valkey-cli");
    Endpoint address = Servers.freeEndpoint();
    Path log = dir.resolve("proxy.log");
    Process proxy =
        new ProcessBuilder(
                Programs.baton("proxy --port " + address.port() + " --seed " + seed.endpoint()))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Servers.eventually(() -> EmbeddedPair.call(address, "DBSIZE"));
      try (var jedis = new PlainTraffic("jedis", () -> new PlainJedis(address));
          var lettuce = new PlainTraffic("lettuce", () -> new PlainLettuce(address));
          var cli = new PlainTraffic("cli", () -> new ValkeyCli(address))) {
        for (Change change : changes) {
          change.make();
          List.of(jedis, lettuce, cli).forEach(PlainTraffic::awaitFullLap);
        }
      }
      proxy.destroy();
      assertThat(proxy.waitFor()).isZero();
      assertThat(log).content().contains("Draining", "Stopped");
    } finally {
      proxy.destroyForcibly();
    }
  }

  private static void switchPrimary(List<NodeProcess> shard) throws IOException {
    NodeProcess replica = shard.get(shard.getFirst().self().isReplica() ? 0 : 1);
    replica.require("CLUSTER", "FAILOVER");
    await().atMost(Duration.ofMinutes(1)).until(() -> !replica.self().isReplica());
  }
}
