package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Configurations in the manner of Helm charts, operators and distributions' packages. */
class ChartFilesTest {
  private static final String CHART =
      """
      # Rendered from the values of a release.
      include @/conf.d/*.conf
      tcp-keepalive 30
      tcp-backlog 511
      daemonize no
      supervised no
      appendonly yes
      save ""
      rename-command FLUSHDB ""
      rename-command FLUSHALL ""
      rename-command DEBUG ""
      replica-serve-stale-data no
      replica-announced yes
      shutdown-on-sigterm "nosave failover"
      proto-max-bulk-len 1gb
      client-query-buffer-limit 2gb
      client-output-buffer-limit slave 512mb 128mb 120
      unixsocket @/s
      unixsocketperm 700
      lazyfree-lazy-user-del no
      hz 50
      """;

  private static final String OPERATOR =
      """
      cluster-enabled yes
      cluster-config-file "nodes.conf"
      cluster-node-timeout 2000
      cluster-require-full-coverage no
      cluster-allow-replica-migration no
      cluster-slot-stats-enabled yes
      cluster-config-save-behavior best-effort
      cluster-preferred-endpoint-type hostname
      cluster-announce-hostname cache-0.cache-headless.default.svc
      shutdown-on-sigterm failover
      shutdown-on-sigint nosave now
      shutdown-timeout 20
      dual-channel-replication-enabled yes
      tls-auto-reload-interval 3600
      log-format json
      user replication on >word -@all +psync +replconf +ping +cluster|syncslots
      primaryuser replication
      primaryauth word
      """;

  private final Path dir;
  @AutoClose private final Servers servers;

  ChartFilesTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @ParameterizedTest
  @ValueSource(strings = {CHART, OPERATOR})
  void aFileStartsANodeAndSurvivesARewrite(String text) throws Exception {
    Path file = Files.writeString(dir.resolve("valkey.conf"), text.replace(" @", " " + dir));
    Endpoint node = Servers.freeEndpoint();
    Settings settings =
        Configuration.fromArguments(
            List.of(
                file.toString(),
                "--bind " + node.host(),
                "--port " + node.port(),
                "--dir",
                dir.toString(),
                "--logfile log"));
    servers.own(BatonServer.start(settings)).awaitReady();
    RespClient client = servers.connect(node);
    client.require("CONFIG", "SET", "hz", "100", "tcp-keepalive", "60");
    client.require("CONFIG", "REWRITE");

    Settings reread = Configuration.fromArguments(List.of(file.toString()));
    assertThat(reread.configGet(_ -> true))
        .isEqualTo(settings.configGet(_ -> true))
        .containsEntry("hz", "100");
    assertThat(reread.renamedCommands().newNames())
        .isEqualTo(settings.renamedCommands().newNames());
  }

  @ParameterizedTest
  @ValueSource(strings = {"valkey-server", "redis-server"})
  void whatAPeerShowsIsKnownAndWhatItSetsLiveCanBeSet(String program) throws Exception {
    RespClient peer = servers.connect(servers.peer(program));
    RespClient baton = servers.connect(servers.baton());
    List<String> refused = new ArrayList<>();
    for (var setting : peer.require("CONFIG", "GET", "*").asMap().entrySet()) {
      String name = setting.getKey();
      String value =
          name.equals("port")
              ? "" + baton.endpoint().port()
              : setting.getValue() instanceof Reply.Nil ? "" : setting.getValue().asText();
      boolean live =
          !peer.call(
                  "CONFIG", "SET", name, name.equals("port") ? "" + peer.endpoint().port() : value)
              .toString()
              .contains("can't set");
      if (baton.require("CONFIG", "GET", name).asList().isEmpty()
          || (live && baton.call("CONFIG", "SET", name, value) instanceof Reply.Failure)) {
        refused.add(name);
      }
    }
    assertThat(refused).isEmpty();
  }

  @Test
  void aToolSaysWhyItCannotSendARenamedCommand() throws Exception {
    Path log = dir.resolve("log");
    RespClient tool =
        servers.connect(servers.baton("--rename-command INFO hush", "--logfile", log.toString()));

    assertThatThrownBy(() -> tool.fields("INFO"))
        .hasMessageContainingAll("refused INFO", "rename-command hides it");
    assertThat(log)
        .content()
        .contains("the controller and the proxy need: info")
        .doesNotContain("hush");
  }

  @Test
  void aStreamWithValkeysNewNamesIsFollowed() throws Exception {
    Endpoint valkey = servers.valkey("--rename-command INCR bump");
    RespClient primary = servers.connect(valkey);
    RespClient replica =
        servers.connect(
            servers.baton(
                "--rename-command INCR bump",
                "--replicaof " + valkey.host() + " " + valkey.port()));
    Servers.awaitCaughtUp(replica, primary);
    primary.require("BUMP", "k");

    Servers.eventually(() -> assertThat(replica.require("EXISTS", "k").asLong()).isOne());
  }

  @Test
  void theManualNamesEveryDirective() throws Exception {
    var manual = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of("../docs"))) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
        manual.append(Files.readString(page));
      }
    }

    assertThat(Directives.all())
        .map(Directive::name)
        .allMatch(name -> manual.indexOf("`" + name + "`") >= 0);
  }
}
