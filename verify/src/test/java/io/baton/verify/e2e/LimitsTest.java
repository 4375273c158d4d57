package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Access;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Past each limit comes a refusal, and the data and the other clients stay. */
class LimitsTest {
  private static final String MEGABYTE = "x".repeat(1 << 20);

  private final Path dir;
  @AutoClose private final Servers servers;

  LimitsTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @ParameterizedTest
  @CsvSource({
    "*11,                    unauthenticated multibulk length",
    "*1 $16385,              unauthenticated bulk length",
    "*2 $4 AUTH $2 pw *200000001, invalid multibulk length"
  })
  void anOversizedRequestIsRefusedByItsHeader(String lines, String refusal) throws IOException {
    try (Socket socket =
        Access.OPEN.open(servers.baton("--requirepass", "pw"), Duration.ofSeconds(30))) {
      socket.getOutputStream().write((lines + " ").replace(" ", "\r\n").getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8)).contains(refusal);
    }
  }

  @Test
  void aLargeRequestMayFollowItsLoginAtOnce() throws IOException {
    RespClient client = servers.connect(servers.baton("--requirepass", "pw"));
    client.send("AUTH", "pw");
    client.send("SET", "key", MEGABYTE);
    assertThat(List.of(client.receive().asText(), client.receive().asText())).containsOnly("OK");
  }

  @Test
  void theClientWithTheLargestBuffersGivesWay() throws IOException {
    Endpoint node = servers.baton("--maxmemory-clients", "10mb");
    RespClient small = servers.connect(node);
    RespClient exempt = servers.connect(node);
    RespClient large = servers.connect(node);
    exempt.require("CLIENT", "NO-EVICT", "ON");
    queue(small, 1);
    queue(exempt, 6);

    assertThatThrownBy(() -> queue(large, 5)).isInstanceOf(IOException.class);
    assertThat(small.require("EXEC").asList()).hasSize(1);
    assertThat(exempt.require("EXEC").asList()).hasSize(6);
    assertThat(Servers.info(small)).containsEntry("evicted_clients", "1");
  }

  @Test
  void anIdleClientTimesOutButASubscriberDoesNot() throws IOException {
    Endpoint node = servers.baton("--timeout", "1");
    servers.connect(node).require("SUBSCRIBE", "news");
    assertThatThrownBy(servers.connect(node)::receive).hasMessageContaining("closed");
    assertThat(servers.connect(node).require("PUBLISH", "news", "item").asLong()).isOne();
  }

  @Test
  void withFewDescriptorsClientsAreRefusedAndItCanStillSave() throws Exception {
    try (var node =
        NodeProcess.start(ServerProgram.baton().under("prlimit", "--nofile=200"), dir)) {
      RespClient first = servers.connect(node.endpoint());
      first.require("SET", "key", "value");
      for (int i = 0; i < 300; i++) {
        servers.connect(node.endpoint());
      }

      assertThat(servers.connect(node.endpoint()).receive().toString())
          .contains("max number of clients");
      assertThat(Servers.info(first)).containsEntry("maxclients", "72");
      first.require("SAVE");
    }
  }

  @Test
  void beforeTheMachinesMemoryRunsOutWritesAreRefused() {
    // The simulated machine has 16 GB, so a hundredth leaves the data about 36 MB.
    try (var simulation = new Simulation(1, Set.of())) {
      SimNode node = simulation.node("small", "memory-guard-percent 1").start();
      node.call("SETRANGE first 1000 x");
      node.run("EVAL \"for i = 1, 50 do redis.call('SET', i, string.rep('x', 1e6)) end\" 0");

      assertThat(node.call("SET more value")).contains("OOM", "memory-guard-percent");
      assertThat(node.run("STRLEN first").asLong()).isEqualTo(1001);
      node.call("FLUSHALL SYNC");
      assertThat(node.run("SET more value").asText()).isEqualTo("OK");
    }
  }

  @Test
  void aValueMayExceedTheHeapAndAKeyThatWouldIsRefused() throws Exception {
    try (var node =
        NodeProcess.start(ServerProgram.baton("-Xmx64m", "-XX:MaxDirectMemorySize=64m"), dir)) {
      String large = MEGABYTE.repeat(70);
      node.require("SET", "key", large);
      assertThatThrownBy(() -> node.require("SET", large, "value")).hasMessageContaining("OOM");
      assertThat(node.require("GET", "key").asText().equals(large)).isTrue();
    }
  }

  private static void queue(RespClient client, int megabytes) throws IOException {
    client.require("MULTI");
    for (int i = 0; i < megabytes; i++) {
      client.require("SET", "key", MEGABYTE);
    }
  }
}
