package io.baton.proxy;

import static io.baton.server.Servers.eventually;
import static io.baton.server.Servers.info;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.net.Ports;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.BackendOptions;
import io.baton.proxy.backend.BackendOptions.ReadFrom;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.helpers.NOPLogger;

/** The proxy's settings and limits, and what it does when nodes or clients misbehave. */
@Timeout(120)
class ProxyOperatingTest {
  @AutoClose private final Servers servers;
  private final Endpoint address = Servers.freeEndpoint();
  private final int httpPort = address.port() + Ports.BUS_OFFSET;

  ProxyOperatingTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
  }

  @Test
  void eachClientHasOnlyItsOwnRights() throws IOException {
    Endpoint valkey = servers.valkey();
    RespClient admin = servers.connect(valkey);
    admin.require("ACL SETUSER proxy on >secret +info +role".split(" ", -1));
    admin.require("ACL SETUSER reader on >open ~* +get".split(" ", -1));
    admin.require("ACL SETUSER writer on >sesame ~* +@all".split(" ", -1));
    admin.require("ACL SETUSER default off".split(" ", -1));
    start(
        new BackendOptions(List.of(valkey), List.of("proxy", "secret"), ReadFrom.PRIMARY, 5000),
        10);
    RespClient writer = servers.connect(address);
    RespClient reader = servers.connect(address);

    writer.require("HELLO", "3", "AUTH", "writer", "sesame");
    writer.require("SET", "key", "value");
    assertThat(reader.call("GET", "key").toString()).contains("NOAUTH");
    assertThat(reader.call("AUTH", "writer", "guess").toString()).contains("WRONGPASS");
    reader.require("AUTH", "reader", "open");
    assertThat(reader.require("GET", "key").asText()).isEqualTo("value");
    for (String line : List.of("SET key other", "INFO", "WAIT 0 0", "SUBSCRIBE news", "SCAN 0")) {
      assertThat(reader.call(line.split(" ", -1)).toString()).as(line).contains("NOPERM");
    }
    writer.require("RESET");
    assertThat(writer.call("GET", "key").toString()).contains("NOAUTH");
  }

  @Test
  void readsGoToAReplicaWhileItIsInStepAndThenToThePrimary() throws Exception {
    Endpoint primary = servers.baton();
    Endpoint replica = servers.baton(Servers.replicaOf(primary));
    RespClient direct = servers.connect(replica);
    Servers.awaitCaughtUp(direct, servers.connect(primary));
    start(backend(primary, ReadFrom.REPLICA, 5000), 10);
    RespClient proxy = servers.connect(address);
    proxy.require("SET", "key", "old");
    assertThat(proxy.require("WAIT", "1", "0").asLong()).isEqualTo(1);
    eventually(
        () -> {
          assertThat(proxy.require("GET", "key").asText()).isEqualTo("old");
          assertThat(info(direct)).doesNotContainEntry("keyspace_hits", "0");
        });

    direct.require("REPLICAOF", "NO", "ONE");
    proxy.require("SET", "key", "new");
    eventually(() -> assertThat(proxy.require("GET", "key").asText()).isEqualTo("new"));
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLICA", "NEAREST"})
  void aClustersReplicaServesReadsAndItsLossCostsNoError(ReadFrom readFrom) throws Exception {
    Endpoint primary = servers.cluster("baton", 1).getFirst();
    Endpoint replica = servers.baton("--cluster-enabled", "yes");
    RespClient direct = servers.connect(replica);
    RespClient owner = servers.connect(primary);
    direct.require("CLUSTER", "MEET", primary.host(), "" + primary.port());
    eventually(
        () -> direct.require("CLUSTER", "REPLICATE", owner.require("CLUSTER", "MYID").asText()));
    owner.require("SET", "key", "value");
    Servers.awaitCaughtUp(direct, owner);
    start(backend(primary, readFrom, 5000), 10);
    RespClient proxy = servers.connect(address);
    eventually(
        () -> {
          // A primary that is slow to answer is the farther one.
          owner.require("EVAL", "for i = 1, 2000000 do end", "0");
          assertThat(proxy.require("GET", "key").asText()).isEqualTo("value");
          assertThat(info(direct)).doesNotContainEntry("keyspace_hits", "0");
        });

    servers.kill(replica);
    assertThat(proxy.require("GET", "key").asText()).isEqualTo("value");
  }

  @Test
  void aDeadShardFailsOnlyItsOwnKeys() throws Exception {
    List<Endpoint> nodes = servers.cluster("baton", 2, "--cluster-require-full-coverage", "no");
    start(backend(nodes.getFirst(), ReadFrom.PRIMARY, 500), 10);
    servers.kill(nodes.getFirst());
    RespClient proxy = servers.connect(address);

    assertThat(proxy.call("GET", "b").toString())
        .contains("CLUSTERDOWN", nodes.getFirst().toString());
    assertThat(proxy.require("INCR", "a").asLong()).isEqualTo(1);
  }

  @Test
  void aWriteWhoseOutcomeIsUnknownIsNotSentAgain() throws IOException {
    Endpoint node = servers.baton();
    start(backend(node, ReadFrom.PRIMARY, 5000), 10);
    RespClient direct = servers.connect(node);
    RespClient proxy = servers.connect(address);
    direct.require("CLIENT", "PAUSE", "60000", "WRITE");
    proxy.send("INCR", "counter");
    proxy.flush();
    eventually(() -> assertThat(info(direct)).containsEntry("blocked_clients", "1"));
    direct.require("CLIENT", "KILL", "TYPE", "normal");
    direct.require("CLIENT", "UNPAUSE");

    assertThat(proxy.receive().toString()).contains("IOERR", "may or may not have run");
    assertThat(proxy.require("INCR", "counter").asLong()).isEqualTo(1);
  }

  @Test
  void aClientThatDoesNotReadIsHeldBackAndOthersGoOn() throws IOException {
    Endpoint node = servers.baton();
    start(backend(node, ReadFrom.PRIMARY, 5000), 10);
    RespClient other = servers.connect(address);
    RespClient slow = servers.connect(address);
    String value = "v".repeat(100_000);
    int requests = 2000;
    other.require("SET", "key", value);
    for (int i = 0; i < requests; i++) {
      slow.send("GET", "key");
    }
    slow.flush();

    await().until(() -> hits(other) > 0);
    await().during(Duration.ofMillis(300)).until(() -> hits(other) < requests / 2);
    for (int i = 0; i < requests; i++) {
      assertThat(slow.receive().asText()).hasSameSizeAs(value);
    }
  }

  @Test
  void aPipelineThatIsSentBeforeAnyReplyIsReadGoesThrough() throws IOException {
    start(backend(servers.baton(), ReadFrom.PRIMARY, 5000), 10);
    String value = "v".repeat(100);
    servers.connect(address).require("SET", "key", value);
    int requests = 500_000;

    try (var socket = new Socket(address.host(), address.port())) {
      socket
          .getOutputStream()
          .write("*2\r\n$3\r\nGET\r\n$3\r\nkey\r\n".repeat(requests).getBytes(US_ASCII));
      socket.shutdownOutput();

      assertThat(socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
          .isEqualTo(requests * (value.length() + 8L));
    }
  }

  @Test
  void aGatewayAnswersAClientThatHasStoppedSending() throws IOException {
    Endpoint node = servers.baton();
    try (var _ = Gateway.start(GatewayOptions.of(address, List.of(node)), NOPLogger.NOP_LOGGER);
        var socket = new Socket(address.host(), address.port())) {
      socket.getOutputStream().write("INCR n\r\n".repeat(1000).getBytes(US_ASCII));
      socket.shutdownOutput();

      assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
          .hasLineCount(1000)
          .endsWith(":1000\r\n");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRYAGAIN later", "LOADING mine", "MOVED 1 127.0.0.1:1", "READONLY mine"})
  void aScriptsOwnErrorOnValkeyGoesToItsClient(String error) throws IOException {
    start(backend(servers.valkey(), ReadFrom.PRIMARY, 5000), 10);
    RespClient proxy = servers.connect(address);

    assertThat(proxy.call("EVAL", "redis.call('INCR', 'n') return {err = ARGV[1]}", "0", error))
        .isEqualTo(new Reply.Failure(error));
    assertThat(proxy.require("GET", "n").asText()).isEqualTo("1");
  }

  @Test
  void aReadThatValkeyKeepsClosingOnEndsWithAnError() throws IOException {
    start(
        backend(
            servers.valkey("--client-output-buffer-limit", "normal 10kb 0 0"),
            ReadFrom.PRIMARY,
            60_000),
        10);
    RespClient proxy = servers.connect(address);
    proxy.require("RPUSH", "list", "v".repeat(1_000_000));

    assertThat(proxy.call("LRANGE", "list", "0", "-1").toString())
        .contains("IOERR", "client-output-buffer-limit");
    assertThat(proxy.require("LLEN", "list").asLong()).isEqualTo(1);
  }

  @Test
  void clientsPastTheLimitAreRefused() throws IOException {
    start(backend(servers.baton(), ReadFrom.PRIMARY, 5000), 1);
    servers.connect(address).require("PING");
    assertThat(servers.connect(address).receive())
        .isEqualTo(new Reply.Failure("ERR max number of clients reached"));
  }

  @Test
  void withoutANodeItSaysSoAndFailsItsHealthCheck() throws Exception {
    Endpoint nobody = Servers.freeEndpoint();
    start(backend(nobody, ReadFrom.PRIMARY, 5000), 10);
    assertThat(servers.connect(address).call("GET", "key").toString())
        .contains("CLUSTERDOWN", nobody.toString());
    assertThat(health()).isEqualTo(503);
  }

  @Test
  void drainingFinishesWhatIsUnderWayAndClosesBetweenReplies() throws Exception {
    Endpoint node = servers.baton();
    ProxyServer proxy = start(backend(node, ReadFrom.PRIMARY, 5000), 10);
    RespClient idle = servers.connect(address);
    RespClient inTransaction = servers.connect(address);
    RespClient waiting = servers.connect(address);
    inTransaction.require("MULTI");
    waiting.send("BLPOP", "jobs", "0");
    waiting.flush();
    eventually(() -> assertThat(info(idle)).containsEntry("blocked_clients", "1"));
    assertThat(health()).isEqualTo(200);

    try (var threads = Executors.newSingleThreadExecutor()) {
      Future<?> drained =
          threads.submit(
              () -> {
                proxy.drain();
                return null;
              });
      assertThatThrownBy(idle::receive).hasMessageContaining("closed the connection");
      assertThat(health()).isEqualTo(503);
      assertThatThrownBy(() -> servers.connect(address)).isInstanceOf(IOException.class);
      inTransaction.require("RPUSH", "jobs", "job");
      assertThat(inTransaction.require("EXEC").asList()).hasSize(1);
      assertThat(waiting.receive().asList()).hasSize(2);
      assertThatThrownBy(waiting::receive).hasMessageContaining("closed the connection");
      drained.get();
    }
  }

  @Test
  void aGatewayLeadsToWhicheverProxyStillServes() throws Exception {
    Endpoint node = servers.baton();
    ProxyServer first = start(backend(node, ReadFrom.PRIMARY, 5000), 10);
    Endpoint stable = Servers.freeEndpoint();
    var options =
        new GatewayOptions(
            stable.host(),
            stable.port(),
            0,
            List.of(address, Proxies.start(servers, node)),
            true,
            Duration.ofSeconds(30),
            100);
    try (var _ = Gateway.start(options, NOPLogger.NOP_LOGGER)) {
      servers.connect(stable).require("INCR", "counter");
      servers.connect(stable).require("INCR", "counter");
      assertThat(info(servers.connect(address))).containsEntry("proxy_connected_clients", "2");
      first.drain();
      for (int expected = 3; expected < 7; expected++) {
        assertThat(servers.connect(stable).require("INCR", "counter").asLong()).isEqualTo(expected);
      }
    }
  }

  private static BackendOptions backend(Endpoint seed, ReadFrom readFrom, long timeoutMillis) {
    return new BackendOptions(List.of(seed), List.of(), readFrom, timeoutMillis);
  }

  /** With one thread, so that all clients share its connections. */
  private ProxyServer start(BackendOptions backend, int maxClients) throws IOException {
    return Proxies.start(
        servers,
        new ProxyOptions(
            address.host(),
            address.port(),
            httpPort,
            1,
            maxClients,
            Duration.ofSeconds(60),
            backend));
  }

  private static long hits(RespClient server) throws IOException {
    return Long.parseLong(info(server).get("keyspace_hits"));
  }

  private int health() throws IOException, InterruptedException {
    var request =
        HttpRequest.newBuilder(URI.create("http://" + address.host() + ":" + httpPort + "/health"));
    try (var http = HttpClient.newHttpClient()) {
      return http.send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode();
    }
  }
}
