package io.baton.verify.commands;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.net.Access;
import io.baton.protocol.Words;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.peer.Credentials;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.helpers.NOPLogger;

class AccessTest {
  private final Path dir;
  @AutoClose private final Servers servers;

  AccessTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  void rulesMeanWhatTheyMeanInValkey() throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    RespClient baton = servers.connect(servers.baton());
    var softly = new SoftAssertions();
    try (InputStream script = AccessTest.class.getResourceAsStream("access.txt")) {
      for (String line : new String(script.readAllBytes(), UTF_8).lines().skip(1).toList()) {
        List<byte[]> words = Words.split(line.getBytes(UTF_8), 0, line.length());
        valkey.send(words);
        baton.send(words);
        softly.assertThat(baton.receive()).as(line).isEqualTo(valkey.receive());
      }
    }
    softly.assertAll();
  }

  @Test
  void aChangeOfRightsReachesOpenConnections() throws IOException {
    Endpoint node = servers.baton();
    RespClient admin = servers.connect(node);
    admin.require("ACL", "SETUSER", "app", "on", ">pw", "~*", "&news", "+@all");
    RespClient subscriber = servers.connect(node, as("app", "pw"));
    RespClient blocked = servers.connect(node, as("app", "pw"));
    subscriber.require("SUBSCRIBE", "news");
    blocked.send("BLPOP", "queue", "0");
    blocked.flush();
    eventually(() -> assertThat(Servers.info(admin)).containsEntry("blocked_clients", "1"));

    admin.require("ACL", "SETUSER", "app", "resetchannels", "resetkeys");
    admin.require("RPUSH", "queue", "job");
    assertThatThrownBy(subscriber::receive).hasMessageContaining("closed");
    assertThat(blocked.receive().toString()).contains("NOPERM");

    assertThat(blocked.require("ACL", "DELUSER", "app").asLong()).isOne();
    assertThatThrownBy(() -> blocked.call("PING")).isInstanceOf(IOException.class);
  }

  @Test
  void theLogGroupsDenialsAndNoDiagnosticShowsAPassword() throws IOException {
    Endpoint node = servers.baton("--slowlog-log-slower-than", "0");
    RespClient monitor = servers.connect(node);
    RespClient client = servers.connect(node);
    monitor.require("MONITOR");
    client.require("ACL", "SETUSER", "app", "on", ">hush1", "+@all");
    client.require("CONFIG", "SET", "masterauth", "hush2", "cluster-bus-secret", "hush3");
    assertThat(client.call("ACL", "SETUSER", "app", "<hush4").toString()).doesNotContain("hush");
    client.call("AUTH", "app", "hush5");
    client.require("HELLO", "2", "AUTH", "app", "hush1");
    client.call("GET", "key");
    client.call("GET", "key");

    List<Reply> log = client.require("ACL", "LOG").asList();
    assertThat(log)
        .extracting(
            entry ->
                List.of("reason", "object", "count").stream()
                    .map(f -> entry.asMap().get(f).asText())
                    .toList())
        .containsExactly(List.of("key", "key", "2"), List.of("auth", "AUTH", "1"));
    assertThat(log + " " + client.require("SLOWLOG", "GET", "-1"))
        .contains("redacted")
        .doesNotContain("hush");
    client.require("ECHO", "end");
    for (String line = ""; !line.contains("ECHO"); line = monitor.receive().asText()) {
      assertThat(line).doesNotContain("hush");
    }
  }

  @Test
  void anAclFileLoadsWholeOrNotAtAll() throws IOException {
    Path file = dir.resolve("users.acl");
    Files.writeString(
        file, "\uFEFF# ours\r\n\r\nUSER  app ON >pässword ~app:* +@READ (+set ~x)\r\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Endpoint node = servers.baton("--aclfile", file.toString());
    RespClient admin = servers.connect(node);
    servers.connect(node, as("app", "pässword")).require("SET", "x", "1");
    Reply users = admin.require("ACL", "LIST");

    Files.writeString(file, "user other on\nuser app +nöpe\n");
    assertThat(admin.call("ACL", "LOAD").toString()).contains("users.acl:2", "+nöpe");
    assertThatThrownBy(() -> servers.baton("--aclfile", file.toString()))
        .hasMessageContainingAll("users.acl:2", "+nöpe");

    admin.require("ACL", "SAVE");
    admin.require("ACL", "LOAD");
    assertThat(admin.require("ACL", "LIST")).isEqualTo(users);
    assertThat(Files.getPosixFilePermissions(file)).hasSize(2);
    assertThat(servers.connect(servers.valkey("--aclfile", file.toString())).require("ACL", "LIST"))
        .isEqualTo(users);
  }

  @Test
  void configRewriteKeepsUsersButNotASecretFromAFile() throws Exception {
    Path secret = Files.writeString(dir.resolve("secret"), "first\r\n");
    Endpoint node = Servers.freeEndpoint();
    String conf =
        Files.writeString(
                dir.resolve("baton.conf"),
                "port %d\ndir %s\nlogfile log\nrequirepass-file %s\nuser old on\n"
                    .formatted(node.port(), dir, secret))
            .toString();
    try (var server = BatonServer.start(Configuration.fromArguments(List.of(conf)))) {
      server.awaitReady();
      RespClient admin = servers.connect(node, as("", "first"));
      admin.require("ACL", "DELUSER", "old");
      admin.require("ACL", "SETUSER", "new", "on", ">pw", "~it's", "(+get ~\"é)", "+@all");
      admin.require("CONFIG", "REWRITE");
    }
    assertThat(Path.of(conf)).content().doesNotContain("first", "old");

    Files.writeString(secret, "second");
    try (var server = BatonServer.start(Configuration.fromArguments(List.of(conf)))) {
      server.awaitReady();
      servers.connect(node, as("", "second")).require("PING");
      assertThat(servers.connect(node, as("new", "pw")).require("ACL", "LIST").toString())
          .contains("~it's", "~\"é");
    }
  }

  @ParameterizedTest
  @CsvSource({"baton, baton", "baton, valkey-server", "valkey-server, baton"})
  void aReplicaLogsIn(String primaryProgram, String replicaProgram) throws IOException {
    Endpoint address = servers.any(primaryProgram, "--requirepass", "admin");
    RespClient primary = servers.connect(address, as("", "admin"));
    primary.require("ACL", "SETUSER", "copier", "on", ">pw", "+psync", "+replconf", "+ping");
    primary.require("SET", "key", "value");
    RespClient replica =
        servers.connect(
            servers.any(replicaProgram, "--masteruser", "copier", "--masterauth", "no"));
    replica.require("REPLICAOF", address.host(), "" + address.port());
    eventually(() -> assertThat(primary.require("ACL", "LOG").asList()).isNotEmpty());
    assertThat(replica.require("DBSIZE").asLong()).isZero();

    replica.require("CONFIG", "SET", "masterauth", "pw");
    eventually(() -> assertThat(replica.call("GET", "key").toString()).isEqualTo("value"));
  }

  @Test
  void theCommandsOfMovesAndReplicationNeedAnAdministrator() {
    assertThat(CommandSpecs.ALL)
        .filteredOn(
            spec ->
                spec.name()
                    .matches(
                        "cluster\\|(slot(?!s|-)|slots[te]|.*migrat).*|p?sync|replconf|group\\|(?!help).*"))
        .hasSizeGreaterThan(15)
        .allMatch(spec -> spec.categories().contains(AclCategory.ADMIN));
  }

  @Test
  void onlyANodeWithTheSecretJoinsTheBus() throws IOException {
    List<Endpoint> members = servers.cluster("baton", 2, "--cluster-bus-secret", "ours");
    Endpoint member = members.getFirst();
    Path log = dir.resolve("stranger.log");
    RespClient stranger =
        servers.connect(
            servers.baton(
                "--cluster-enabled",
                "yes",
                "--cluster-bus-secret",
                "theirs",
                "--logfile",
                "" + log));
    RespClient plain = servers.connect(servers.baton("--cluster-enabled", "yes"));
    plain.require("CLUSTER", "MEET", member.host(), "" + member.port());
    stranger.require("CLUSTER", "MEET", member.host(), "" + member.port());
    Path membersLog =
        Path.of(
            servers
                .connect(member)
                .require("CONFIG", "GET", "logfile")
                .asList()
                .getLast()
                .asText());
    eventually(
        () ->
            assertThat(membersLog).content().contains("cluster-bus-secret").doesNotContain("ours"));
    assertThat(servers.connect(member).require("CLUSTER", "NODES").asText().lines()).hasSize(2);

    stranger.require("CONFIG", "SET", "cluster-bus-secret", "ours");
    stranger.require("CLUSTER", "MEET", member.host(), "" + member.port());
    eventually(
        () ->
            assertThat(
                    servers.connect(members.getLast()).require("CLUSTER", "NODES").asText().lines())
                .hasSize(3));
  }

  @Test
  void aGatewaysClientDoesNotInheritItsLogin() throws IOException {
    Endpoint node =
        servers.baton("--requirepass", "pw", "--user", "gateway", "on", ">own", "+role");
    Endpoint address = Servers.freeEndpoint();
    var options =
        new GatewayOptions(
            address.host(),
            address.port(),
            0,
            List.of(node),
            false,
            Duration.ZERO,
            10,
            as("gateway", "own"),
            null,
            /* protectedMode= */ true);
    try (var _ = Gateway.start(options, NOPLogger.NOP_LOGGER)) {
      assertThat(servers.connect(address).call("DBSIZE").toString()).contains("NOAUTH");
      assertThat(servers.connect(address, as("", "pw")).require("DBSIZE").asLong()).isZero();
    }
  }

  private static Access as(String user, String password) {
    return new Access(new Credentials(user, password), null);
  }
}
