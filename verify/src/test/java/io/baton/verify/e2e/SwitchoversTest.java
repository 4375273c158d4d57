package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.client.BatonClient;
import io.baton.net.Ports;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.valkey.HostAndPort;
import io.valkey.Response;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.helpers.NOPLogger;

/** A standalone pair swaps roles again and again under 32 threads of INCR. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(600)
class SwitchoversTest {
  private static final int PIPELINE = 20;

  private LocalGroup group;
  private Endpoint stable;

  /** How the clients reach the primary. */
  enum Way {
    STOCK_DIRECTLY,
    OLDEST_STOCK_DIRECTLY,
    STOCK_THROUGH_THE_GATEWAY,
    OLDEST_STOCK_THROUGH_THE_GATEWAY,
    STOCK_THROUGH_HAPROXY,
    BATON_CLIENT_PIPELINED,
    BATON_CLIENT_WITH_A_POOL_OF_ONE,
    BATON_CLIENT_THROUGH_THE_GATEWAY
  }

  @BeforeAll
  void startPair(@TempDir Path dir) throws Exception {
    List<Ports> ports = Ports.free(3);
    stable = new Endpoint(Ports.HOST, ports.getLast().client());
    group =
        LocalGroup.start(
            ServerProgram.baton(),
            dir,
            ports.subList(0, 2),
            node -> List.of("--save=", "--http-port=" + node.bus()));
  }

  @AfterAll
  void stopPair() {
    group.close();
  }

  @ParameterizedTest
  @EnumSource
  void noClientSeesAnErrorAndTheCounterEqualsTheAcknowledgements(Way way) throws Exception {
    switchUnderLoad(way, 4);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void soItIsOverAHundredSwitchovers(Way way) throws Exception {
    switchUnderLoad(way, 100);
  }

  @Test
  void clientsThatFollowNoRedirectAreForwardedBehindHaproxy(@TempDir Path dir) throws Exception {
    for (NodeProcess node : group.nodes()) {
      node.require(
          "CONFIG", "SET", "redirect-announce-address", stable.toString(), "redirect-delay", "300");
    }
    ToLongFunction<String> read =
        key -> StockClientsTest.read(group.nodes().getFirst().endpoint(), key);
    try (var _ = startHaproxy();
        var counters = new Counters(dir, Counters.JAVA, Counters.Mode.PLAIN, List.of(stable))) {
      for (int i = 0; i < 2; i++) {
        counters.awaitProgress(read);
        group.switchOver();
      }
      counters.awaitProgress(read);
      Endpoint primary = group.awaitPrimary().endpoint();
      counters.finishUnharmed(key -> StockClientsTest.read(primary, key));
    }
  }

  private void switchUnderLoad(Way way, int switchovers) throws Exception {
    boolean throughHaproxy = way == Way.STOCK_THROUGH_HAPROXY;
    boolean direct = !throughHaproxy && !way.name().endsWith("GATEWAY");
    for (NodeProcess node : group.nodes()) {
      node.require(
          "CONFIG",
          "SET",
          "redirect-announce-address",
          direct ? "" : stable.toString(),
          "redirect-delay",
          throughHaproxy ? "300" : "0");
    }
    NodeProcess primary = group.awaitPrimary();
    primary.require("DEL", Increments.KEY);
    Endpoint address = direct ? primary.endpoint() : stable;

    try (var _ =
            throughHaproxy
                ? startHaproxy()
                : Gateway.start(
                    GatewayOptions.of(stable, List.of(primary.endpoint())), NOPLogger.NOP_LOGGER);
        AutoCloseable client = connect(way, address);
        Increments load = load(way, client)) {
      for (int i = 0; i < switchovers; i++) {
        load.awaitProgress();
        primary = group.switchOver();
      }
      load.awaitProgress();

      assertThat(load.finish()).isEqualTo(primary.require("GET", Increments.KEY).asLong());
    }
  }

  private static AutoCloseable connect(Way way, Endpoint address) throws Exception {
    if (way.name().startsWith("BATON")) {
      int connections = way == Way.BATON_CLIENT_WITH_A_POOL_OF_ONE ? 1 : 8;
      return BatonClient.builder(new HostAndPort(address.host(), address.port()))
          .maxConnections(connections)
          .build();
    }
    return way.name().startsWith("OLDEST")
        ? (AutoCloseable) StockIncrementer.onOldestVersion(address.host(), address.port())
        : new StockIncrementer(address.host(), address.port());
  }

  private static Increments load(Way way, AutoCloseable client) {
    if (!(client instanceof BatonClient baton)) {
      return Increments.oneByOne((LongSupplier) client);
    }
    return way == Way.BATON_CLIENT_PIPELINED
        ? new Increments(() -> pipeline(baton))
        : Increments.oneByOne(() -> baton.incr(Increments.KEY));
  }

  private static int pipeline(BatonClient client) {
    List<Response<Long>> replies = new ArrayList<>();
    try (var pipeline = client.pipelined()) {
      for (int i = 0; i < PIPELINE; i++) {
        replies.add(pipeline.incr(Increments.KEY));
      }
    }
    assertThat(replies.stream().map(Response::get).toList()).isSorted();
    return PIPELINE;
  }

  /** Runs the manual's recipe, and waits until it has found out which node is the replica. */
  private AutoCloseable startHaproxy() throws Exception {
    var builder =
        new ProcessBuilder(
            Peers.executable("haproxy").toString(), "-db", "-f", "../docs/guides/haproxy.cfg");
    builder.environment().put("STABLE", stable.toString());
    for (int i = 1; i <= 2; i++) {
      NodeProcess node = group.nodes().get(i - 1);
      builder.environment().put("NODE" + i, node.endpoint().toString());
      builder.environment().put("HTTP" + i, "" + node.ports().bus());
    }
    Path log = group.nodes().getFirst().dir().resolve("haproxy.log");
    Process haproxy = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    AutoCloseable stop = () -> haproxy.destroyForcibly().onExit().join();
    try {
      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(() -> assertThat(log).content().contains("is DOWN"));
    } catch (RuntimeException e) {
      stop.close();
      throw e;
    }
    return stop;
  }

  @Test
  void batonAndValkeyHandOverToEachOther(@TempDir Path dir) throws Exception {
    try (var baton =
            NodeProcess.start(
                ServerProgram.baton(), dir.resolve("baton"), "--repl-diskless-sync-delay", "0");
        var valkey =
            NodeProcess.start(
                Programs.server("valkey-server"),
                dir.resolve("valkey"),
                "--replicaof",
                Ports.HOST,
                "" + baton.ports().client())) {
      List<NodeProcess> pair = List.of(baton, valkey);
      for (int turn = 1; turn <= 2; turn++, pair = pair.reversed()) {
        NodeProcess primary = pair.getFirst();
        NodeProcess successor = pair.getLast();
        await()
            .atMost(Duration.ofSeconds(30))
            .until(() -> primary.info("replication").getOrDefault("slave0", "").contains("online"));
        assertThat(primary.require("INCR", "turns").asLong()).isEqualTo(turn);

        primary.require("FAILOVER");

        await()
            .atMost(Duration.ofSeconds(30))
            .until(() -> "up".equals(primary.info("replication").get("master_link_status")));
        assertThat(successor.info("replication")).containsEntry("role", "master");
      }
      assertThat(baton.require("GET", "turns").asLong()).isEqualTo(2);
    }
  }
}
