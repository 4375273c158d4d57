package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class BatonServerTest {
  private static final String HOST = "127.0.0.1";

  @TempDir Path dir;
  private int port;

  @BeforeEach
  void choosePort() throws IOException {
    port = freePort();
  }

  @Test
  void stopSavesAndTheNextStartLoads() throws Exception {
    try (BatonServer server = start("--pidfile", "pid")) {
      call("SET", "key", "value");
      assertThat(dir.resolve("pid")).hasContent("" + ProcessHandle.current().pid());
      assertThat(server.stop()).isTrue();
    }
    assertThat(dir.toFile().list()).containsExactly("dump.rdb");

    try (BatonServer _ = start()) {
      assertThat(call("GET", "key")).isEqualTo("value");
    }
  }

  @Test
  void serverThatCannotSaveKeepsRunning() throws Exception {
    try (BatonServer server = start()) {
      call("SET", "key", "value");
      Files.createDirectories(dir.resolve("dump.rdb/in the way"));

      assertThat(server.stop()).isFalse();
      assertThat(call("GET", "key")).isEqualTo("value");

      Files.move(dir.resolve("dump.rdb"), dir.resolve("out of the way"));
      assertThat(server.stop()).isTrue();
    }
  }

  @Test
  void takenPortStopsStartUpBeforeAnyFileIsTouched() throws Exception {
    try (ServerSocket taken = listen()) {
      String bus = "" + taken.getLocalPort();
      assertThatThrownBy(
              () -> start("--cluster-enabled", "yes", "--cluster-port", bus, "--logfile", "log"))
          .hasMessage(
              "cannot listen on %s:%s: Address already in use (the cluster bus)", HOST, bus);
    }
    assertThat(dir).isEmptyDirectory();
    start().close();
  }

  @Test
  void damagedDataFileStopsStartUpAndIsLeftAlone() throws Exception {
    Path file = Files.writeString(dir.resolve("dump.rdb"), "REDIS0011 damaged");

    assertThatThrownBy(() -> startClustered("--pidfile", "pid")).hasMessageContaining("dump.rdb");
    assertThat(file).hasContent("REDIS0011 damaged");
    assertThat(dir.toFile().list()).containsExactly("dump.rdb");
  }

  @Test
  void unusablePathsAreNamed() {
    assertThatThrownBy(() -> start("--dir", dir + "/absent")).hasMessageContaining("absent");
    assertThatThrownBy(() -> start("--logfile", "absent/log"))
        .hasMessageMatching("cannot open the log file .*absent/log.*");
  }

  @Test
  void twoNodesCannotShareAClusterFile() throws Exception {
    try (BatonServer _ = startClustered()) {
      port = freePort();
      assertThatThrownBy(this::startClustered).hasMessageStartingWith("another node is using");
    }
    startClustered().close();
  }

  @Test
  void twoNodesCannotShareAnAppendOnlyFile() throws Exception {
    try (BatonServer _ = start("--appendonly=yes")) {
      call("SET", "key", "value");
      port = freePort();
      assertThatThrownBy(() -> start("--appendonly=yes"))
          .hasMessageContaining("in use by another node");
    }
    try (BatonServer _ = start("--appendonly=yes")) {
      assertThat(call("GET", "key")).isEqualTo("value");
    }
  }

  private BatonServer startClustered(String... directives) throws Exception {
    var all = new ArrayList<>(List.of("--cluster-enabled=yes", "--cluster-port=" + freePort()));
    all.addAll(List.of(directives));
    return start(all.toArray(String[]::new));
  }

  private BatonServer start(String... directives) throws ServerException {
    var arguments =
        new ArrayList<>(
            List.of("--bind=" + HOST, "--port=" + port, "--dir=" + dir, "--loglevel=nothing"));
    arguments.addAll(List.of(directives));
    BatonServer server = BatonServer.start(Configuration.fromArguments(arguments));
    server.awaitReady();
    return server;
  }

  private String call(String... command) throws IOException {
    try (var client = RespClient.connect(new Endpoint(HOST, port), Duration.ofSeconds(10))) {
      return client.require(command).asText();
    }
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.ofLiteral(HOST));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = listen()) {
      return socket.getLocalPort();
    }
  }
}
