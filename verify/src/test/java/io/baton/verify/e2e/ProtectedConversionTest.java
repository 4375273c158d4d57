package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.net.Access;
import io.baton.protocol.peer.Credentials;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Valkey cannot prove a password on the bus, and a cluster that has one is converted anyway. */
class ProtectedConversionTest {
  private static final Access ADMIN = new Access(new Credentials("default", "hush"), null);

  @AutoClose private final Servers servers;
  private final Path log;

  ProtectedConversionTest(@TempDir Path dir) {
    servers = new Servers(dir);
    log = dir.resolve("baton.log");
  }

  @Test
  void theValkeyNodesThatAnAdministratorNamedAreAdmittedAndNoOthers() throws Exception {
    List<Endpoint> valkeys = servers.cluster("valkey-server", 2, "--cluster-node-timeout", "3000");
    List<Endpoint> batons = new ArrayList<>();
    for (Endpoint valkey : valkeys) {
      servers
          .connect(valkey)
          .require("CONFIG", "SET", "primaryauth", "hush", "requirepass", "hush");
      String directives =
          "--cluster-enabled yes --requirepass hush --primaryauth hush --cluster-node-timeout 3000";
      batons.add(servers.baton((directives + " --logfile " + log).split(" ", -1)));
      meet(admin(batons.getLast()), valkey);
    }
    admin(valkeys.getFirst()).require("SET", "b", "value");
    for (Endpoint node : List.of(valkeys.get(0), valkeys.get(1), batons.get(0), batons.get(1))) {
      RespClient client = admin(node);
      eventually(() -> assertThat(links(client)).isEqualTo(4));
    }

    for (int i = 0; i < 2; i++) {
      RespClient baton = admin(batons.get(i));
      RespClient valkey = admin(valkeys.get(i));
      String batonId = baton.require("CLUSTER", "MYID").asText();
      baton.require("CLUSTER", "REPLICATE", valkey.require("CLUSTER", "MYID").asText());
      Servers.awaitCaughtUp(baton, valkey);
      for (Endpoint voter : valkeys) {
        RespClient client = admin(voter);
        eventually(
            () ->
                assertThat(client.require("CLUSTER", "NODES").asText())
                    .containsPattern(batonId + " \\S+ slave"));
      }
      baton.require("CLUSTER", "FAILOVER");
      Servers.awaitCaughtUp(valkey, baton);
    }

    RespClient first = admin(batons.getFirst());
    assertThat(first.require("GET", "b").asText()).isEqualTo("value");
    assertThat(first.require("CLUSTER", "INFO").asText()).contains("_unauthenticated:2\r\n");
    assertThat(log).content().doesNotContain("Refused the bus link");

    Endpoint outsider = servers.valkey("--cluster-enabled", "yes");
    meet(servers.connect(outsider), batons.getFirst());
    eventually(() -> assertThat(log).content().contains("did not prove the password"));
    assertThat(first.require("CLUSTER", "NODES").asText().lines()).hasSize(4);

    meet(first, outsider);
    eventually(() -> assertThat(links(first)).isEqualTo(5));
  }

  private RespClient admin(Endpoint node) throws IOException {
    return servers.connect(node, ADMIN);
  }

  private static void meet(RespClient asked, Endpoint other) throws IOException {
    asked.require("CLUSTER", "MEET", other.host(), "" + other.port());
  }

  private static long links(RespClient node) throws IOException {
    return node.require("CLUSTER", "NODES")
        .asText()
        .lines()
        .filter(line -> line.contains(" connected") && !line.contains("handshake"))
        .count();
  }
}
