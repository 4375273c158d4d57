package io.baton.verify;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.ServerProgram;
import io.baton.runtime.Endpoint;
import io.baton.server.DatagramSink;
import io.baton.server.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "needs Unix datagrams")
class SystemdTest {
  private final Path dir;
  @AutoClose private final Servers servers;

  SystemdTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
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
