package io.baton.verify;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.ServerProgram;
import io.baton.runtime.Endpoint;
import io.baton.server.DatagramSink;
import io.baton.server.Servers;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "needs Unix datagrams")
class SystemdTest {
  private final Path dir;
  @AutoClose private final Servers servers;

  SystemdTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  void aReplicaIsReadyOnlyOnceItIsInStep() throws Exception {
    Endpoint primary = servers.baton("--repl-diskless-sync-delay", "600");
    Endpoint address = Servers.freeEndpoint();
    try (var systemd = new DatagramSink(dir.resolve("s"))) {
      start(
          "server --port %s --supervised systemd --replicaof %s %s"
              .formatted(address.port(), primary.host(), primary.port()));
      eventually(
          () -> assertThat(systemd.poll()).contains("STATUS=syncing", "EXTEND_TIMEOUT_USEC"));
      servers.connect(primary).require("CONFIG", "SET", "repl-diskless-sync-delay", "0");
      eventually(() -> assertThat(systemd.poll()).contains("READY=1"));

      assertThat(Servers.info(servers.connect(address))).containsEntry("ready", "1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"controller", "proxy --seed", "gateway --seed"})
  void theOtherProgramsSayWhenTheyListen(String program) throws Exception {
    Endpoint address = Servers.freeEndpoint();
    try (var systemd = new DatagramSink(dir.resolve("s"))) {
      start(
          program
              + (program.endsWith("--seed") ? " " + servers.baton() : "")
              + " --port "
              + address.port());
      eventually(() -> assertThat(systemd.poll()).contains("READY=1"));

      try (var socket = new Socket(address.host(), address.port())) {
        assertThat(socket.isConnected()).isTrue();
      }
    }
  }

  private void start(String arguments) throws IOException {
    var builder =
        new ProcessBuilder(ServerProgram.batonCommand(List.of(arguments.split(" ", -1))))
            .directory(dir.toFile());
    builder.environment().put("NOTIFY_SOCKET", dir.resolve("s").toString());
    Process process =
        builder.redirectErrorStream(true).redirectOutput(dir.resolve("log").toFile()).start();
    servers.own(() -> process.destroyForcibly().onExit().join());
  }

  @Test
  void itHearsWhenANodeServesAndWhenItStops() throws Exception {
    Endpoint address = Servers.freeEndpoint();
    var command = new ArrayList<>(ServerProgram.baton("-Dbaton.skipWarmUp=true").command());
    command.remove("-D" + ServerProgram.SUPERVISED_PROPERTY + "=true");
    Collections.addAll(
        command,
        "--bind " + address.host(),
        "--port " + address.port(),
        "--supervised auto",
        "--daemonize yes",
        "--shutdown-on-sigterm nosave");
    var builder = new ProcessBuilder(command).directory(dir.toFile());
    builder.environment().put("NOTIFY_SOCKET", dir.resolve("s").toString());
    try (var systemd = new DatagramSink(dir.resolve("s"))) {
      Process node = builder.start();
      servers.own(node::destroyForcibly);
      eventually(() -> assertThat(systemd.poll()).contains("READY=1"));
      servers.connect(address).require("SET", "key", "value");
      node.toHandle().destroy();

      assertThat(node.waitFor()).isZero();
      assertThat(systemd.poll()).contains("STOPPING=1");
      assertThat(dir.resolve("dump.rdb")).doesNotExist();
    }
  }
}
