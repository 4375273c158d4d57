package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.doctor.Doctor;
import io.baton.net.Access;
import io.baton.protocol.peer.Credentials;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.verify.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cluster with no plain port and no default user, and every tool that talks to it. */
@Timeout(300)
class SecuredClusterTest {
  private static final String ADMIN_PASSWORD = "admin-hush";

  private final Path dir;
  private final Certificates certificates;
  private final Path passwordFile;
  private final List<Invocation> running = new ArrayList<>();
  @AutoClose private final Servers servers;

  SecuredClusterTest(@TempDir Path dir) throws Exception {
    this.dir = dir;
    servers = new Servers(dir);
    certificates = new Certificates(dir);
    passwordFile = Files.writeString(dir.resolve("password"), ADMIN_PASSWORD + "\n");
    Files.writeString(
        dir.resolve("users.acl"),
        """
        user default off
        user admin on >%1$s ~* &* +@all
        user node on >%1$s +psync +replconf +ping +cluster
        user proxy on >%1$s +info +role +cluster|shards
        user app on >app-hush ~{* +@all -@admin
        """
            .formatted(ADMIN_PASSWORD));
  }

  @AfterEach
  void stopPrograms() {
    running.forEach(Invocation::close);
  }

  @Test
  void itScalesOutUnderLoadAndEveryToolReachesIt() throws Exception {
    var admin = new Access(new Credentials("admin", ADMIN_PASSWORD), certificates.client());
    List<Endpoint> nodes = List.of(startNode(), startNode(), startNode(), startNode());
    List<Endpoint> members = List.of(Servers.freeEndpoint(), Servers.freeEndpoint());
    String peers = members.stream().map(Endpoint::toString).collect(joining(","));
    List<Endpoint> sentinels = new ArrayList<>();
    for (Endpoint member : members) {
      sentinels.add(Servers.freeEndpoint());
      asAdmin(
          "controller --listen-tls --port %d --sentinel-port %d --peers %s --dir %s"
              .formatted(
                  member.port(),
                  sentinels.getLast().port(),
                  peers,
                  dir.resolve("c" + member.port())));
    }
    running.forEach(member -> member.awaitOutput("Answering as a sentinel"));
    RespClient sentinel =
        servers.connect(sentinels.getFirst(), new Access(Credentials.NONE, admin.tls()));
    assertThat(sentinel.require("INFO").asText()).contains("redis_mode:sentinel");
    assertThat(sentinel.call("SENTINEL", "FAILOVER", "any").toString()).contains("NOPERM");
    String viaController = " --yes --controller " + peers;
    withTls(
            "cluster create %s %s --replicas 1".formatted(nodes.get(0), nodes.get(1))
                + viaController)
        .end(0);

    Endpoint seed = nodes.getFirst();
    try (var jedis =
        new CheckedTraffic(
            StockClient.jedis(seed, new Credentials("app", "app-hush"), admin.tls()))) {
      jedis.awaitFullLap();
      withTls("cluster add-shard %s %s".formatted(nodes.get(2), nodes.get(3)) + viaController)
          .end(0);
      withTls("cluster switchover %s".formatted(nodes.get(2)) + viaController).end(0);
      jedis.awaitFullLap();
    }
    eventually(
        () ->
            assertThat(servers.connect(nodes.get(3), admin).require("DBSIZE").asLong())
                .isBetween(1L, CheckedTraffic.KEYS - 1L));

    Endpoint proxy = Servers.freeEndpoint();
    withTls(
            "proxy --listen-tls --port %d --seed %s --user proxy --password-file %s"
                .formatted(proxy.port(), seed, passwordFile))
        .awaitOutput("Listening");
    assertThat(servers.connect(proxy, admin).require("DBSIZE").asLong())
        .isEqualTo(CheckedTraffic.KEYS);
    RespClient app =
        servers.connect(proxy, new Access(new Credentials("app", "app-hush"), admin.tls()));
    assertThat(app.call("GET", "foreign").toString()).contains("NOPERM");
    assertThat(
            servers
                .connect(proxy, new Access(Credentials.NONE, admin.tls()))
                .call("GET", "k")
                .toString())
        .contains("NOAUTH");

    assertThat(Doctor.examine(seed, Duration.ZERO, admin).keys()).isEqualTo(CheckedTraffic.KEYS);
    assertThat(withTls("doctor %s".formatted(seed)).end(1)).contains("NOAUTH");
    asAdmin("backup %s %s".formatted(seed, dir.resolve("backup"))).end(0);
    Endpoint copy = servers.baton("--requirepass-file", passwordFile.toString());
    String source = String.join(" ", certificates.options("import")).replace("--", "--source-");
    assertThat(
            start(
                    "import %s %s --once --verify --password-file %s --source-tls --source-user admin --source-password-file %s %s"
                        .formatted(seed, copy, passwordFile, passwordFile, source))
                .end(0))
        .contains("Copied " + CheckedTraffic.KEYS);

    try (Stream<Path> files = Files.walk(dir)) {
      assertThat(
              files
                  .filter(Files::isRegularFile)
                  .filter(
                      file -> !dir.equals(file.getParent()) || file.toString().endsWith(".txt")))
          .allSatisfy(
              file ->
                  assertThat(Files.readString(file, ISO_8859_1))
                      .as("" + file)
                      .doesNotContain("-hush"));
    }
  }

  private Endpoint startNode() throws Exception {
    Endpoint node = Servers.freeEndpoint();
    List<String> directives = new ArrayList<>(certificates.directives("node"));
    String more =
        "--port 0 --tls-port %d --tls-cluster yes --tls-replication yes --cluster-enabled yes --aclfile %s --primaryuser node --primaryauth-file %s --cluster-bus-secret bus-hush"
            .formatted(node.port(), dir.resolve("users.acl"), passwordFile);
    Collections.addAll(directives, more.split(" ", -1));
    servers.baton(directives.toArray(String[]::new));
    return node;
  }

  private Invocation asAdmin(String command) throws Exception {
    return withTls(command + " --user admin --password-file " + passwordFile);
  }

  private Invocation withTls(String command) throws Exception {
    return start(
        command + " --tls " + String.join(" ", certificates.options("tool" + running.size())));
  }

  private Invocation start(String line) throws IOException {
    running.add(new Invocation(dir, (Object[]) line.split(" ", -1)));
    return running.getLast();
  }
}
