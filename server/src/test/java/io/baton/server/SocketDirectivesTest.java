package io.baton.server;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketDirectivesTest {
  private final Path dir;
  @AutoClose private final Servers servers;

  SocketDirectivesTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "3"})
  void aUnixSocketAloneServesAndReplacesAStaleOne(String ioThreads) throws Exception {
    Path socket = dir.resolve("s");
    ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(socket))
        .close();
    String[] directives = {
      "--port",
      "0",
      "--unixsocket",
      socket.toString(),
      "--unixsocketperm",
      "770",
      "--io-threads",
      ioThreads
    };
    Endpoint server = servers.baton(directives);

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
        .isEqualTo("rwxrwx---");
    assertThatThrownBy(() -> servers.baton(directives)).hasMessageEndingWith("another server does");
    try (var client = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      client.write(US_ASCII.encode("SET k v\r\nGET k\r\nCLIENT INFO\r\nQUIT\r\n"));
      assertThat(new String(Channels.newInputStream(client).readAllBytes(), US_ASCII))
          .startsWith("+OK\r\n$1\r\nv\r\n")
          .contains(" addr=" + socket + ":0 ", " flags=U ");
    }
    servers.kill(server);
    assertThat(socket).doesNotExist();
  }

  @Test
  void aUnixSocketReplacesNoOtherFile() throws Exception {
    Path file = Files.writeString(dir.resolve("notes"), "mine");

    assertThatThrownBy(() -> servers.baton("--unixsocket", file.toString()))
        .hasMessageContaining("not a socket");
    assertThat(file).hasContent("mine");
  }

  @Test
  void thePortMovesWhileItServesAndATakenOneChangesNothing() throws Exception {
    Endpoint first = servers.baton();
    Endpoint taken = servers.baton();
    Endpoint second = Servers.freeEndpoint();
    RespClient client = servers.connect(first);

    assertThat(client.call("CONFIG", "SET", "port", "" + taken.port(), "hz", "20").toString())
        .contains("already in use");
    assertThat(servers.connect(first).require("CONFIG", "GET", "hz").asList().getLast().asText())
        .isEqualTo("10");

    client.require("CONFIG", "SET", "port", "" + second.port());
    assertThat(Servers.info(servers.connect(second))).containsEntry("tcp_port", "" + second.port());
    assertThat(Ports.isFree(first.port())).isTrue();
    assertThat(client.call("CONFIG", "SET", "port", "0").toString()).contains("port is 0");
  }

  @Test
  void aClusterLearnsOfANewPort() throws Exception {
    List<Endpoint> nodes = servers.cluster("baton", 2);
    Endpoint moved = Servers.freeEndpoint();
    servers.connect(nodes.getFirst()).require("CONFIG", "SET", "port", "" + moved.port());

    RespClient other = servers.connect(nodes.getLast());
    eventually(() -> assertThat(other.call("GET", "b").toString()).contains("MOVED 3300 " + moved));
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "uses 127.0.0.2")
  void addressesChangeForListeningAndForDialling() throws Exception {
    Endpoint primary = servers.baton();
    RespClient admin = servers.connect(primary);
    admin.require("CONFIG", "SET", "bind", "127.0.0.2", "repl-disable-tcp-nodelay", "yes");
    RespClient replica = servers.connect(servers.baton("--bind-source-addr", "127.0.0.3"));
    replica.require("REPLICAOF", "127.0.0.2", "" + primary.port());

    Servers.awaitCaughtUp(replica, admin);
    assertThat(Servers.info(admin).get("slave0")).startsWith("ip=127.0.0.3,");
    assertThat(Ports.isFree(primary.port())).isTrue();
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
  void keepAliveRunsAsItIsSet() throws Exception {
    Endpoint server = servers.baton("--tcp-keepalive", "30");
    RespClient first = servers.connect(server);
    first.require("CONFIG", "SET", "tcp-keepalive", "0");
    RespClient second = servers.connect(server);
    second.require("PING");

    eventually(() -> assertThat(timerOf(first)).startsWith("02:"));
    assertThat(Integer.parseInt(timerOf(first).substring(3), 16))
        .as("hundredths of a second")
        .isLessThanOrEqualTo(3000);
    eventually(() -> assertThat(timerOf(second)).startsWith("00:"));
  }

  @Test
  void theDataFileMovesOnlyWhereThatIsAllowed() throws Exception {
    String[] move = {"CONFIG", "SET", "dir", dir.toString(), "dbfilename", "other.rdb"};
    assertThat(servers.connect(servers.baton()).call(move).toString()).contains("protected config");
    RespClient logging =
        servers.connect(servers.baton("--enable-protected-configs", "yes", "--appendonly", "yes"));
    assertThat(logging.call(move).toString()).contains("append-only file");

    RespClient client = servers.connect(servers.baton("--enable-protected-configs", "local"));
    client.require(move);
    client.require("SAVE");
    assertThat(dir.resolve("other.rdb")).isNotEmptyFile();
  }

  /** The kind of timer that the kernel has on the server's end, and its time. */
  private static String timerOf(RespClient client) throws IOException {
    String ends =
        "0100007F:%04X 0100007F:%04X"
            .formatted(client.endpoint().port(), client.socket().getLocalPort());
    return Files.readAllLines(Path.of("/proc/net/tcp")).stream()
        .filter(line -> line.contains(ends))
        .findAny()
        .orElseThrow()
        .strip()
        .split(" +", -1)[5];
  }
}
