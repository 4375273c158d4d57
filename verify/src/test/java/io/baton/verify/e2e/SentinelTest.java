package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.ControllerOptions;
import io.baton.controller.ControllerOptions.SentinelOptions;
import io.baton.controller.ControllerServer;
import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.verify.e2e.Counters.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.helpers.NOPLogger;

/** Clients that find their primary through Sentinel, with a controller in its place. */
@Timeout(900)
class SentinelTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final List<ControllerServer> members = new ArrayList<>();
  private final List<Endpoint> sentinels = new ArrayList<>();
  private LocalGroup pair;
  @TempDir Path dir;

  @BeforeEach
  void startPair() throws Exception {
    pair = LocalGroup.start(ServerProgram.baton(), dir, Ports.free(2), _ -> List.of("--save="));
  }

  @AfterEach
  void stop() {
    members.forEach(ControllerServer::close);
    pair.close();
  }

  @Test
  void everyMemberDescribesTheGroupAndStartsASwitch() throws Exception {
    startController(2, "secret");
    for (Endpoint sentinel : sentinels) {
      Endpoint old = pair.awaitPrimary().endpoint();
      try (RespClient client = RespClient.connect(sentinel, PATIENCE);
          RespClient subscriber = RespClient.connect(sentinel, PATIENCE)) {
        assertThat(client.call("SENTINEL", "MASTERS").toString()).contains("NOAUTH");
        assertThat(client.call("AUTH", "wrong").toString()).contains("WRONGPASS");
        client.require("HELLO", "3", "AUTH", "default", "secret");
        subscriber.require("AUTH", "secret");

        await()
            .atMost(PATIENCE)
            .until(() -> client.require("SENTINEL", "SENTINELS", "main").asList().size() == 1);
        assertThat(client.require("INFO").asText())
            .contains("redis_mode:sentinel", "address=" + old);
        assertThat(client.require("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "none"))
            .isEqualTo(new Reply.Nil());
        subscriber.require("PSUBSCRIBE", "+s*");

        await()
            .atMost(PATIENCE)
            .until(() -> !(client.call("SENTINEL", "FAILOVER", "main") instanceof Reply.Failure));

        String event = awaitEvent(subscriber, "+switch-master");
        Endpoint now = pair.awaitPrimary().endpoint();
        assertThat(event)
            .isEqualTo(
                "main %s %d %s %d".formatted(old.host(), old.port(), now.host(), now.port()));
        assertThat(awaitEvent(subscriber, "+slave")).startsWith("slave " + old);
        assertThat(client.require("SENTINEL", "MASTER", "main").asMap().get("port").asText())
            .isEqualTo("" + now.port());
        assertThat(
                client
                    .require("SENTINEL", "REPLICAS", "main")
                    .asList()
                    .getFirst()
                    .asMap()
                    .get("name")
                    .asText())
            .isEqualTo(old.toString());

        try (var replica = RespClient.connect(old, Duration.ofSeconds(10))) {
          replica.require("CONFIG", "SET", "replica-announced", "no");
        }
        await().until(() -> client.require("SENTINEL", "REPLICAS", "main").asList().isEmpty());
      }
    }
  }

  @Test
  void javasClientsFollowASwitchover() throws Exception {
    switchAndCrash(Counters.JAVA, 2, false);
  }

  @Test
  @Tag("long")
  void allSixFollowSwitchoversAndRecoverFromACrash() throws Exception {
    switchAndCrash(Counters.ALL, 10, true);
  }

  private void switchAndCrash(List<String> clients, int switchovers, boolean crashes)
      throws Exception {
    startController(2, "");
    ToLongFunction<String> read =
        key ->
            pair.nodes().stream()
                .mapToLong(node -> StockClientsTest.read(node.endpoint(), key))
                .max()
                .orElseThrow();
    try (RespClient sentinel = RespClient.connect(sentinels.getFirst(), PATIENCE)) {
      await()
          .atMost(PATIENCE)
          .until(() -> sentinel.require("SENTINEL", "SENTINELS", "main").asList().size() == 1);
    }
    try (var counters = new Counters(dir.resolve("planned"), clients, Mode.SENTINEL, sentinels)) {
      for (int i = 0; i < switchovers; i++) {
        counters.awaitProgress(read);
        pair.switchOver();
        // Those that move do so within a few seconds.
        for (int more = 0; more < (crashes ? 20 : 1); more++) {
          counters.awaitProgress(read);
        }
      }
      counters.finishUnharmed(read);
    }
    if (crashes) {
      try (var counters = new Counters(dir.resolve("crash"), clients, Mode.SENTINEL, sentinels)) {
        counters.awaitProgress(read);
        pair.awaitPrimary().kill();
        pair.awaitPrimary();
        counters.awaitProgress(read);
        assertThat(counters.finish()).hasSameSizeAs(clients);
      }
    }
  }

  private void startController(int count, String password) throws Exception {
    List<Ports> ports = Ports.free(2 * count);
    List<Endpoint> apis =
        ports.stream().limit(count).map(each -> new Endpoint(Ports.HOST, each.client())).toList();
    for (int i = 0; i < count; i++) {
      sentinels.add(new Endpoint(Ports.HOST, ports.get(count + i).client()));
      var options =
          new ControllerOptions(
                  dir.resolve("member" + i), Ports.HOST, apis.get(i).port(), apis, null, "", 1024)
              .with(new SentinelOptions(sentinels.getLast().port(), password));
      members.add(ControllerServer.start(options, NOPLogger.NOP_LOGGER));
    }
    try (ControllerClient client =
        new ControllerClient(apis, "", PATIENCE).forGroup(Counters.GROUP)) {
      var adoption = new Request.Adopt(pair.awaitSettled().endpoint().toString());
      long job = client.start(client.plan(adoption), Pace.DEFAULT).id();
      await().atMost(PATIENCE).until(() -> !client.job(job).isOpen());
      assertThat(client.groups().groups())
          .singleElement()
          .matches(group -> group.problems().isEmpty());
    }
    for (Endpoint sentinel : sentinels) {
      await().atMost(PATIENCE).ignoreExceptions().until(() -> knowsGroup(sentinel, password));
    }
  }

  private static boolean knowsGroup(Endpoint sentinel, String password) throws IOException {
    try (RespClient client = RespClient.connect(sentinel, PATIENCE)) {
      client.require("AUTH", "default", password);
      return !client.require("SENTINEL", "MASTERS").asList().isEmpty();
    }
  }

  private static String awaitEvent(RespClient subscriber, String channel) throws IOException {
    while (true) {
      List<Reply> message = subscriber.receive().asList();
      if (message.get(2).asText().equals(channel)) {
        return message.getLast().asText();
      }
    }
  }
}
