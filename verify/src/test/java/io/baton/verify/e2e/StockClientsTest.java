package io.baton.verify.e2e;

import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.verify.e2e.Counters.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.helpers.NOPLogger;

/** Clients that know nothing of Baton, and follow no REDIRECT, ride out planned changes. */
@Timeout(900)
class StockClientsTest {
  /** Those that ask for maintenance notifications. */
  private static final List<String> NOTIFIED =
      List.of("lettuce", "ioredis", "node-redis", "redis-py");

  private final Endpoint stable;
  @TempDir Path dir;

  StockClientsTest() throws IOException {
    stable = Servers.freeEndpoint();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void javasNoticeNoSwitchover(boolean throughGateway) throws Exception {
    switchOver(Counters.JAVA, throughGateway, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("long")
  void norDoesAnyNoticeFifty(boolean throughGateway) throws Exception {
    switchOver(Counters.ALL, throughGateway, 50);
  }

  @Test
  @Tag("long")
  void bullMqRunsNoJobTwice() throws Exception {
    try (LocalGroup pair = startPair();
        Gateway _ = startGateway(pair);
        JobQueue jobs = JobQueue.bullMq(dir.resolve("app"), "redis://" + stable)) {
      for (int i = 0; i < 50; i++) {
        jobs.awaitProgress();
        pair.switchOver();
      }
      jobs.finish();
    }
  }

  @Test
  @Tag("long")
  void thoseThatAreNotifiedRideOutARollingRestart() throws Exception {
    try (LocalGroup pair =
            startPair("--redirect-announce-address=" + stable, "--shutdown-on-sigterm=failover");
        Gateway _ = startGateway(pair);
        Counters counters = new Counters(dir, NOTIFIED, Mode.PLAIN, List.of(stable))) {
      for (int i = 0; i < 4; i++) {
        counters.awaitProgress(key -> read(stable, key));
        NodeProcess primary = pair.awaitSettled();
        primary.stop();
        primary.restart();
      }
      counters.finishUnharmed(key -> read(stable, key));
    }
  }

  @Test
  @Tag("long")
  void andTheReplacementOfEachProxy() throws Exception {
    List<Endpoint> addresses = List.of(Servers.freeEndpoint(), Servers.freeEndpoint());
    List<Process> proxies = new ArrayList<>();
    var options = new GatewayOptions(stable.host(), stable.port(), 0, addresses, true, null, 100);
    try (LocalGroup pair = startPair();
        Gateway _ = Gateway.start(options, NOPLogger.NOP_LOGGER)) {
      Endpoint node = pair.awaitPrimary().endpoint();
      for (Endpoint address : addresses) {
        proxies.add(startProxy(address, node));
      }
      try (var counters = new Counters(dir, NOTIFIED, Mode.PLAIN, List.of(stable))) {
        for (int i = 0; i < 4; i++) {
          counters.awaitProgress(key -> read(node, key));
          proxies.get(i).destroy();
          proxies.get(i).waitFor();
          proxies.add(startProxy(addresses.get(i % 2), node));
        }
        counters.finishUnharmed(key -> read(node, key));
      }
    } finally {
      proxies.forEach(Process::destroyForcibly);
    }
  }

  @Test
  @Tag("long")
  void andSlotMovesThatTheyAreToldOf() throws Exception {
    try (var cluster = LocalCluster.start(ServerProgram.baton(), dir, 2, 0);
        var counters =
            new Counters(
                dir,
                Counters.SCRIPTED,
                Mode.CLUSTER,
                List.of(cluster.nodes().getFirst().endpoint()))) {
      List<NodeProcess> nodes = cluster.nodes();
      ToLongFunction<String> anywhere =
          key -> nodes.stream().mapToLong(node -> read(node.endpoint(), key)).max().orElseThrow();
      for (int i = 0; i < 6; i++) {
        counters.awaitProgress(anywhere);
        NodeProcess source = nodes.get(i % 2);
        List<String> command = new ArrayList<>(List.of("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"));
        // Each keeps its outermost slot, and so stays a primary.
        SlotSet.Range range =
            source.self().slots().intersection(SlotSet.range(1, 16382)).ranges().getFirst();
        command.addAll(
            List.of("" + range.first(), "" + range.last(), "NODE", nodes.get(1 - i % 2).id()));
        source.require(command.toArray(String[]::new));
        await().atMost(Duration.ofMinutes(1)).until(() -> source.self().slots().size() == 1);
        cluster.awaitSettled();
      }
      counters.awaitProgress(anywhere);
      counters.finishUnharmed(anywhere);
    }
  }

  private void switchOver(List<String> clients, boolean throughGateway, int times)
      throws Exception {
    try (LocalGroup pair = startPair();
        Gateway _ = startGateway(pair);
        Counters counters =
            new Counters(
                dir,
                clients,
                Mode.PLAIN,
                List.of(throughGateway ? stable : pair.awaitPrimary().endpoint()))) {
      for (int i = 0; i < times; i++) {
        counters.awaitProgress(key -> read(stable, key));
        pair.switchOver();
      }
      counters.awaitProgress(key -> read(stable, key));
      counters.finishUnharmed(key -> read(stable, key));
    }
  }

  private LocalGroup startPair(String... directives) throws Exception {
    List<String> all = Stream.concat(Stream.of("--save="), Stream.of(directives)).toList();
    return LocalGroup.start(ServerProgram.baton(), dir, Ports.free(2), _ -> all);
  }

  private Gateway startGateway(LocalGroup pair) throws Exception {
    List<Endpoint> seeds = List.of(pair.awaitPrimary().endpoint());
    return Gateway.start(GatewayOptions.of(stable, seeds), NOPLogger.NOP_LOGGER);
  }

  private Process startProxy(Endpoint address, Endpoint node) throws Exception {
    String arguments =
        "proxy --port %d --seed %s --announce-address %s".formatted(address.port(), node, stable);
    Process proxy =
        new ProcessBuilder(Programs.baton(arguments))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Servers.eventually(() -> EmbeddedPair.call(address, "DBSIZE"));
    return proxy;
  }

  /** It is 0 if the server has no such counter, or cannot say. */
  static long read(Endpoint server, String key) {
    try (RespClient client = RespClient.connect(server, Duration.ofSeconds(10))) {
      return client.call("GET", key) instanceof Reply.Bulk count
          ? Long.parseLong(count.asText())
          : 0;
    } catch (IOException e) {
      return 0;
    }
  }
}
