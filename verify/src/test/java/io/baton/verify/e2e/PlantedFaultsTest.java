package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Event;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Faults that are planted on real nodes, and seen by the doctor, by status and in a browser. */
@Timeout(600)
class PlantedFaultsTest {
  private final Path dir;
  @AutoClose private final Servers servers;

  PlantedFaultsTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  void inAGroup() throws Exception {
    Path files = Files.createDirectory(dir.resolve("files"));
    Endpoint primary =
        servers.baton("--dir", files.toString(), "--group-failover-timeout", "600000");
    Endpoint replica =
        servers.baton(
            "--replicaof",
            primary.host(),
            "" + primary.port(),
            "--group-failover-timeout",
            "600000");
    RespClient first = servers.connect(primary);
    Servers.awaitCaughtUp(servers.connect(replica), first);
    try (var controllers = new Controllers(dir, 1);
        var browser = new Browser(dir.resolve("profile"))) {
      controllers.cluster("adopt " + primary + " --yes");
      var sights = new Sights(controllers, browser, primary);
      browser.awaitText("#shards", "Nodes");
      assertThat(browser.text("body")).doesNotContain("Shards", "Slots", "16,384");

      for (int batch = 0; batch < 200; batch++) {
        first.require(
            Stream.concat(
                    Stream.of("SADD", "crowd"),
                    IntStream.range(1000 * batch, 1000 * (batch + 1)).mapToObj(i -> "m" + i))
                .toArray(String[]::new));
      }
      servers.connect(replica).require("ACL", "SETUSER", "stray", "on", ">secret");
      first.require("CONFIG", "SET", "maxmemory", "1mb");
      sights.expect(
          "refuses writes: OOM",
          "200,000 elements",
          "The user stray of " + replica + " is missing on " + primary,
          "maxmemory is ");
      browser.awaitText("#outage", "Outage: " + primary + " refuses writes");
      browser.awaitText("#nodes", "of 1.0 MB");

      first.require("CONFIG", "SET", "maxmemory", "0", "save", "3600 1");
      Files.createDirectories(files.resolve("dump.rdb").resolve("in the way"));
      first.call("SAVE");
      try (var _ = new Repeater(servers.connect(replica), "SCARD", "crowd")) {
        sights.expect("refuses writes: MISCONF", "% of the commands on " + replica);
      }

      first.require("CONFIG", "SET", "save", "");
      servers.kill(primary);
      new Sights(controllers, browser, replica)
          .expect("No node is the primary", primary + " could not be examined");
      browser.awaitText("#nodes", "former primary, unreachable");
      browser.awaitText("#summary", "no primary");
    }
  }

  @Test
  @Tag("long")
  void inAClusterWithAControllerOfThree() throws Exception {
    try (var cluster =
            LocalCluster.start(
                ServerProgram.baton(),
                dir,
                3,
                0,
                "--save=",
                "--cluster-node-timeout=2000",
                "--repl-diskless-sync-delay=0");
        var controllers = new Controllers(dir, 3);
        var browser = new Browser(dir.resolve("profile"))) {
      List<NodeProcess> nodes = List.copyOf(cluster.nodes());
      NodeProcess spare = cluster.startNodes(Ports.free(1)).getFirst();
      controllers.cluster("adopt " + nodes.getLast().endpoint() + " --yes");
      controllers.cluster(
          "add-replica " + spare.endpoint() + " " + nodes.getFirst().endpoint() + " --yes");

      nodes
          .getFirst()
          .require(
              "EVAL",
              "for i = 1, 1500 do redis.call('SET', 'bull:{b}:' .. i, 'v') end return 1",
              "1",
              "{b}");
      new Sights(controllers, browser, spare.endpoint()).expect("keys of one queue");

      // The page is opened only afterwards, at a member that has not led.
      nodes.getFirst().kill();
      eventually(
          () ->
              assertThat(controllers.client().events())
                  .anyMatch(event -> event.kind() == Event.Kind.FAILOVER));
      String failover = spare.endpoint() + " replaced " + nodes.getFirst().endpoint();
      assertThat(controllers.cluster("events")).contains(failover, "node failed");
      assertThat(controllers.cluster("status"))
          .containsPattern(nodes.getFirst().endpoint() + " .* former primary");
      controllers.killLeader();
      var sights = new Sights(controllers, browser, spare.endpoint());
      browser.awaitText("#events", failover, "node failed");
      eventually(
          () ->
              assertThat(browser.count("#charts polyline") * browser.count("#charts line"))
                  .isPositive());

      nodes.getLast().kill();
      sights.expect("belong to " + nodes.getLast().endpoint() + ", which has failed");
      browser.awaitText("#outage", "Outage: The slots");
      browser.awaitText("#summary", "without the 1 shard that cannot be reached");
      eventually(
          () ->
              assertThat(List.of(isRed(browser, 0), isRed(browser, KeySlot.COUNT - 1)))
                  .containsExactly(false, true));
      browser.screenshot("outage");

      nodes.get(1).kill();
      spare.kill();
      sights.expect(spare.endpoint() + " could not be examined");
      browser.awaitText("#outage", "could not be examined");
      eventually(() -> assertThat(isRed(browser, 0)).isTrue());
    }
  }

  private static boolean isRed(Browser browser, int slot) {
    return browser
        .run(
            "return document.getElementById('map').getContext('2d').getImageData(%d, %d, 1, 1).data.join()"
                .formatted(slot % 256, slot / 256))
        .equals("217,45,32,255");
  }

  /** The three places. It opens the dashboard anew. */
  private final class Sights {
    private final Controllers controllers;
    private final Browser browser;
    private final Endpoint node;

    Sights(Controllers controllers, Browser browser, Endpoint node) throws Exception {
      this.controllers = controllers;
      this.browser = browser;
      this.node = node;
      browser.open("http://" + controllers.follower() + "/");
    }

    void expect(String... texts) {
      browser.awaitText("#findings", texts);
      eventually(() -> assertThat(new Invocation(dir, "doctor", node).end(1)).contains(texts));
      eventually(() -> assertThat(controllers.cluster("status")).contains(texts));
    }
  }

  /** Sends one command over and over. */
  private static final class Repeater implements AutoCloseable {
    private final FutureTask<Void> task;
    private volatile boolean stopped;

    Repeater(RespClient client, String... command) {
      task =
          new FutureTask<>(
              () -> {
                while (!stopped) {
                  client.require(command);
                }
                return null;
              });
      Thread.ofPlatform().start(task);
    }

    @Override
    public void close() {
      stopped = true;
      assertThat(task).succeedsWithin(Duration.ofMinutes(1));
    }
  }
}
