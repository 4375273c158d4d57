package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static io.baton.verify.e2e.EmbeddedPair.call;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.Peers;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain pair of Baton nodes under Valkey's own Sentinel. */
@Timeout(120)
class SentinelTest {
  @TempDir Path dir;
  private final Map<Endpoint, BatonServer> running = new HashMap<>();
  private Endpoint first;
  private Endpoint second;
  private Endpoint sentinel;
  private Process sentinelProcess;

  @BeforeEach
  void startAll() throws Exception {
    Path valkey = Peers.executable("valkey-server");
    first = configure("");
    start(first);
    second = configure("replicaof " + first.host() + " " + first.port());
    start(second);
    call(first, "SET", "counter", "1");
    awaitFollows(second, first);

    sentinel = Servers.freeEndpoint();
    Path file =
        Files.write(
            dir.resolve("sentinel.conf"),
            List.of(
                "bind " + sentinel.host(),
                "port " + sentinel.port(),
                "dir " + dir,
                "logfile sentinel.log",
                "sentinel monitor pair " + first.host() + " " + first.port() + " 1",
                "sentinel down-after-milliseconds pair 60000"));
    sentinelProcess = new ProcessBuilder(valkey.toString(), file.toString(), "--sentinel").start();
    // Its waits are multiples of these periods, which are seconds by default.
    eventually(() -> ask("DEBUG", "info-period", "300", "publish-period", "300"));
    eventually(
        () ->
            assertThat(ask("REPLICAS", "pair").asList())
                .singleElement()
                .matches(known -> known.asMap().get("master-link-status").asText().equals("ok")));
  }

  @AfterEach
  void stopAll() throws InterruptedException {
    running.values().forEach(BatonServer::close);
    if (sentinelProcess != null) {
      sentinelProcess.destroyForcibly().waitFor();
    }
  }

  @Test
  void aPrimaryThatGetsSigtermIsStillThePrimaryWhenItReturns() throws Exception {
    assertThat(running.get(first).stop()).isTrue();
    assertThat(role(second)).isEqualTo("slave");
    start(first);

    assertThat(call(first, "INCR", "counter").asLong()).isEqualTo(2);
    awaitFollows(second, first);
    assertThat(named()).isEqualTo(first);
  }

  @Test
  void aDeadPrimaryIsReplacedAndComesBackAsAReplica() throws Exception {
    running.get(first).close();
    ask("SET", "pair", "down-after-milliseconds", "1000");
    eventually(() -> assertThat(named()).isEqualTo(second));
    ask("SET", "pair", "down-after-milliseconds", "60000");
    assertThat(call(second, "INCR", "counter").asLong()).isEqualTo(2);

    start(first);
    awaitFollows(first, second);
    assertThat(call(first, "GET", "counter").asText()).isEqualTo("2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRolesOfAFailoverOutlastRestarts(boolean coordinated) throws Exception {
    if (coordinated) {
      ask("FAILOVER", "pair", "COORDINATED");
    } else {
      ask("FAILOVER", "pair");
    }
    eventually(() -> assertThat(named()).isEqualTo(second));
    awaitFollows(first, second);
    eventually(() -> assertThat(file(first)).content().contains("replicaof " + second.host()));
    eventually(() -> assertThat(file(second)).content().contains("replicaof no one"));
    sentinelProcess.destroyForcibly().waitFor();

    for (Endpoint node : List.of(first, second)) {
      call(node, "SAVE");
      running.get(node).close();
    }
    start(first);
    start(second);

    awaitFollows(first, second);
    assertThat(call(second, "INCR", "counter").asLong()).isEqualTo(2);
  }

  private Endpoint configure(String line) throws IOException {
    Endpoint node = Servers.freeEndpoint();
    Files.createDirectory(file(node).getParent());
    Files.write(
        file(node),
        List.of(
            "bind " + node.host(),
            "port " + node.port(),
            "dir " + file(node).getParent(),
            "save \"\"",
            "repl-diskless-sync-delay 0",
            "loglevel nothing",
            line));
    return node;
  }

  private Path file(Endpoint node) {
    return dir.resolve("" + node.port()).resolve("baton.conf");
  }

  private void start(Endpoint node) throws Exception {
    BatonServer server = BatonServer.start(Configuration.fromArguments(List.of("" + file(node))));
    BatonServer earlier = running.put(node, server);
    if (earlier != null) {
      earlier.close();
    }
    server.awaitReady();
  }

  private Reply ask(String... words) throws IOException {
    return call(
        sentinel, Stream.concat(Stream.of("SENTINEL"), Stream.of(words)).toArray(String[]::new));
  }

  private Endpoint named() throws IOException {
    List<Reply> address = ask("GET-MASTER-ADDR-BY-NAME", "pair").asList();
    return new Endpoint(address.getFirst().asText(), Integer.parseInt(address.getLast().asText()));
  }

  private static String role(Endpoint node) throws IOException {
    return info(node).get("role");
  }

  private static void awaitFollows(Endpoint replica, Endpoint primary) {
    eventually(
        () ->
            assertThat(info(replica))
                .containsEntry("master_port", "" + primary.port())
                .containsEntry("master_link_status", "up")
                .containsEntry("slave_repl_offset", info(primary).get("master_repl_offset")));
  }

  private static Map<String, String> info(Endpoint node) throws IOException {
    return InfoFields.parse(call(node, "INFO", "replication").asText()).fields();
  }
}
