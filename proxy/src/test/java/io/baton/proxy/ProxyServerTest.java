package io.baton.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.testkit.Baton;
import io.baton.testkit.Shard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.helpers.NOPLogger;

/** Each kind of {@code ProxyPolicy}, before a cluster in this JVM. The keys a and b are apart. */
class ProxyServerTest {
  @RegisterExtension static final Baton CLUSTER = Baton.cluster(2, 0);

  private static ProxyServer proxy;
  private static Endpoint address;

  @AutoClose private RespClient client;

  @BeforeAll
  static void start() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      address = new Endpoint("127.0.0.1", free.getLocalPort());
    }
    var seed = new Endpoint(CLUSTER.primary().host(), CLUSTER.primary().port());
    proxy = ProxyServer.start(ProxyOptions.of(address, List.of(seed)), NOPLogger.NOP_LOGGER);
  }

  @BeforeEach
  void flush() throws IOException {
    client = connect();
    client.require("FLUSHALL");
  }

  @AfterAll
  static void stop() {
    proxy.close();
  }

  @Test
  void splitAndShardWideCommandsAnswerAsOneServer() throws IOException {
    assertThat(CLUSTER.shardOf("a")).isNotEqualTo(CLUSTER.shardOf("b"));
    client.require("MSET", "a", "1", "b", "2", "{a}2", "3");

    assertThat(texts(client.require("MGET", "a", "b", "{a}2"))).containsExactly("1", "2", "3");
    assertThat(texts(client.require("KEYS", "*"))).containsExactlyInAnyOrder("a", "b", "{a}2");
    assertThat(client.require("DEL", "a", "b", "c").asLong()).isEqualTo(2);
    assertThat(client.require("DBSIZE").asLong()).isEqualTo(1);
    assertThat(client.call("RENAME", "a", "b").isError(ErrorCode.CROSSSLOT)).isTrue();
  }

  @Test
  void aPipelineKeepsItsOrderThroughARedirect() throws IOException {
    Shard other =
        CLUSTER.shards().stream()
            .filter(s -> !s.equals(CLUSTER.shardOf("n")))
            .findAny()
            .orElseThrow();
    client.require("SET", "n", "0");
    CLUSTER.moveSlots(Baton.slotOf("n"), Baton.slotOf("n"), other);

    for (int i = 0; i < 500; i++) {
      client.send("INCR", "n");
    }

    for (int i = 1; i <= 500; i++) {
      assertThat(client.receive()).isEqualTo(new Reply.Int(i));
    }
  }

  @Test
  void aBlockedClientHoldsUpNoOther() throws IOException {
    try (RespClient waiting = connect()) {
      waiting.send("BLPOP", "a", "0");
      waiting.flush();

      client.require("RPUSH", "a", "x");

      assertThat(texts(waiting.receive())).containsExactly("a", "x");
    }
  }

  @Test
  void aSubscriberGetsMessagesAndMayDoLittleElse() throws IOException {
    try (RespClient subscriber = connect()) {
      subscriber.require("SUBSCRIBE", "news");

      client.require("PUBLISH", "news", "hello");

      assertThat(texts(subscriber.receive())).containsExactly("message", "news", "hello");
      assertThat(texts(subscriber.require("PING"))).containsExactly("pong", "");
      assertThat(subscriber.call("GET", "a").toString()).contains("Can't execute 'get'");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SET a 1, QUEUED",
    "ECHO x, QUEUED",
    "PUBLISH c x, QUEUED",
    "DBSIZE, this needs them all",
    "CONFIG GET x, this needs them all",
    "SELECT 0, a connection that clients share",
    "SLOWLOG LEN, it is about one node",
    "CLIENT PAUSE 1, clients share the proxy",
    "CLUSTER NODES, cluster support disabled"
  })
  void aTransactionTakesWhatRunsOnOneSharedConnection(String command, String answer)
      throws IOException {
    client.require("MULTI");

    assertThat(client.call(command.split(" ", -1)).toString()).contains(answer);
    assertThat(client.call("EXEC").isError(ErrorCode.EXECABORT))
        .isNotEqualTo(answer.equals("QUEUED"));
  }

  @Test
  void aScriptsOwnErrorIsNotTakenForARedirect() throws IOException {
    Reply reply =
        client.call(
            "EVAL", "redis.call('INCR', KEYS[1]) return {err = 'ASKED too often'}", "1", "a");

    assertThat(reply).isEqualTo(new Reply.Failure("ASKED too often"));
    assertThat(client.require("GET", "a").asText()).isEqualTo("1");
  }

  private RespClient connect() throws IOException {
    return RespClient.connect(address, Duration.ofSeconds(30));
  }

  private static List<String> texts(Reply reply) {
    return reply.asList().stream().map(Reply::asText).toList();
  }
}
