package io.baton.verify.e2e;

import static io.baton.verify.e2e.EmbeddedPair.call;
import static io.baton.verify.e2e.EmbeddedPair.connect;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.net.Ports;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.helpers.NOPLogger;

@Timeout(120)
class GatewayTest {
  private EmbeddedPair pair;
  private Gateway gateway;

  @BeforeEach
  void startPair(@TempDir Path dir) throws Exception {
    pair = new EmbeddedPair(dir);
  }

  @AfterEach
  void stopAll() {
    gateway.close();
    pair.close();
  }

  @Test
  void itFindsThePrimaryFromAReplicaAndAgainWhenItsSeedIsGone() throws Exception {
    start(pair.first, Duration.ofSeconds(30), 100);
    call(pair.stable, "SET", "key", "value");

    pair.stop(pair.first);

    assertThat(call(pair.stable, "APPEND", "key", "s").asLong()).isEqualTo(6);
  }

  @Test
  void anOldConnectionGetsItsRedirectAndANewOneThePrimary() throws Exception {
    start(pair.second, Duration.ofSeconds(30), 100);
    call(pair.first, "CONFIG", "SET", "redirect-announce-address", pair.stable.toString());
    try (RespClient old = connect(pair.stable)) {
      old.require("CLIENT", "CAPA", "redirect");

      pair.switchOverToSecond();

      assertThat(old.call("INCR", "n")).isEqualTo(new Reply.Failure("REDIRECT " + pair.stable));
      assertThat(call(pair.stable, "INCR", "n").asLong()).isEqualTo(1);
      assertThat(health()).startsWith("200").contains("primary " + pair.second, "draining 1");
    }
    await().until(() -> health().contains("draining 0"));
  }

  @Test
  void aDrainingConnectionIsClosedOnlyAfterTheReplyThatItIsOwed() throws Exception {
    start(pair.first, Duration.ZERO, 100);
    try (RespClient waiting = connect(pair.stable);
        RespClient idle = connect(pair.stable)) {
      idle.require("PING");
      waiting.send("XREAD", "BLOCK", "0", "STREAMS", "stream", "$");
      waiting.flush();
      await()
          .until(() -> call(pair.first, "INFO", "clients").asText().contains("blocked_clients:1"));

      pair.switchOverToSecond();
      assertThatThrownBy(idle::receive).hasMessageContaining("closed the connection");
      call(pair.stable, "XADD", "stream", "*", "field", "value");

      assertThat(waiting.receive().asList()).hasSize(1);
      assertThatThrownBy(waiting::receive).hasMessageContaining("closed the connection");
    }
  }

  @Test
  void aGatewayThatStopsAnswersWhatItHasPassedOnAndPassesOnNothingMore() throws Exception {
    start(pair.first, Duration.ofSeconds(30), 100);
    try (RespClient waiting = connect(pair.stable);
        RespClient idle = connect(pair.stable);
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      idle.require("PING");
      waiting.send("BLPOP", "list", "0");
      waiting.flush();
      await()
          .until(() -> call(pair.first, "INFO", "clients").asText().contains("blocked_clients:1"));

      Future<?> drained =
          threads.submit(
              () -> {
                gateway.drain();
                return null;
              });
      assertThatThrownBy(idle::receive).hasMessageContaining("closed the connection");
      assertThat(health()).startsWith("503").contains("stopping");
      assertThatThrownBy(() -> connect(pair.stable)).isInstanceOf(IOException.class);
      assertThat(drained).isNotDone();
      waiting.send("INCR", "n");
      waiting.flush();
      call(pair.first, "RPUSH", "list", "element");

      assertThat(waiting.receive().asList()).hasSize(2);
      drained.get();
      assertThat(call(pair.first, "EXISTS", "n").asLong()).isZero();
    }
  }

  @Test
  void withoutAPrimaryItAnswersWithAnError() throws Exception {
    start(pair.second, Duration.ofSeconds(30), 100);
    pair.kill(pair.first);

    assertThatThrownBy(() -> call(pair.stable, "PING"))
        .hasMessageContaining("MASTERDOWN The gateway cannot reach a primary");
  }

  @Test
  void clientsPastTheLimitAreRefused() throws Exception {
    start(pair.first, Duration.ofSeconds(30), 1);
    try (RespClient only = connect(pair.stable);
        RespClient further = connect(pair.stable)) {
      assertThat(only.call("PING").asText()).isEqualTo("PONG");

      assertThat(further.receive())
          .isEqualTo(new Reply.Failure("ERR max number of clients reached"));
    }
  }

  @Test
  void repliesThatAClientDoesNotReadWaitOnTheNodeAndAllArriveInTheEnd() throws Exception {
    start(pair.first, Duration.ofSeconds(30), 100);
    int requests = 200;
    String value = "v".repeat(1 << 20);
    call(pair.stable, "SET", "key", value);
    try (RespClient slow = connect(pair.stable)) {
      for (int i = 0; i < requests; i++) {
        slow.send("GET", "key");
      }
      slow.flush();
      await().until(() -> hits() > 0);

      await().during(Duration.ofMillis(300)).until(() -> hits() < requests / 2);
      for (int i = 0; i < requests; i++) {
        assertThat(slow.receive().asText()).hasSameSizeAs(value);
      }
    }
  }

  private long hits() throws IOException {
    return Long.parseLong(
        call(pair.first, "INFO", "stats")
            .asText()
            .replaceAll("(?s).*keyspace_hits:(\\d+).*", "$1"));
  }

  private void start(Endpoint seed, Duration drainTimeout, int maxConnections) throws IOException {
    var options =
        new GatewayOptions(
            Ports.HOST,
            pair.stable.port(),
            pair.sparePort,
            List.of(seed),
            false,
            drainTimeout,
            maxConnections);
    gateway = Gateway.start(options, NOPLogger.NOP_LOGGER);
  }

  private String health() throws Exception {
    var request =
        HttpRequest.newBuilder(
            URI.create("http://" + Ports.HOST + ":" + pair.sparePort + "/health"));
    try (var http = HttpClient.newHttpClient()) {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return response.statusCode() + " " + response.body();
    }
  }
}
