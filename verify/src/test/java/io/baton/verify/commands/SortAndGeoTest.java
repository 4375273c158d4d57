package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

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

/** What the random requests of {@link DifferentialTest} cannot compare with Valkey. */
class SortAndGeoTest {
  @AutoClose private final Servers servers;

  SortAndGeoTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void inAClusterSortKeepsToTheSlotOfItsKey() throws IOException {
    RespClient valkey = servers.connect(servers.valkey("--cluster-enabled", "yes"));
    RespClient baton = servers.connect(servers.baton("--cluster-enabled", "yes"));
    for (RespClient server : List.of(valkey, baton)) {
      server.require("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
      Servers.eventually(() -> server.require("RPUSH", "{a}list", "1", "2", "3"));
      server.require("MSET", "{a}1", "9", "{a}2", "8", "x{a}3y", "7");
    }
    List<String> lines =
        new ArrayList<>(List.of("STORE {a}to", "STORE b", "BY store ALPHA", "STORE b STORE {a}to"));
    for (String pattern :
        "# a b {a}* x{a}*y {b}* *{a} {a*} {}{a}* ?{a}* \\{a}* {a}*->f {a".split(" ", -1)) {
      lines.add("BY " + pattern);
      lines.add("GET " + pattern);
    }
    for (String line : lines) {
      String[] request = ("SORT {a}list " + line).split(" ", -1);
      assertThat(baton.call(request)).as(line).isEqualTo(valkey.call(request));
    }
  }

  @Test
  void aReplicaGetsTheVeryDistancesThatItsPrimaryStored() throws IOException {
    Endpoint endpoint = servers.baton();
    RespClient baton = servers.connect(endpoint);
    RespClient replica = servers.connect(servers.valkey(Servers.replicaOf(endpoint)));
    Servers.awaitCaughtUp(replica, baton);
    for (int i = 0; i < 600; i++) {
      baton.require("GEOADD", "places", "" + i / 10.0, "" + i % 80, "place" + i);
    }
    baton.require(
        "GEOSEARCHSTORE places places FROMLONLAT 0 0 BYRADIUS 20000 km STOREDIST".split(" ", -1));
    Servers.awaitCaughtUp(replica, baton);

    String[] read = {"ZRANGE", "places", "0", "-1", "WITHSCORES"};
    assertThat(replica.require(read).asList())
        .hasSize(1200)
        .isEqualTo(baton.require(read).asList());
    assertThat(baton.require("ZSCORE", "places", "place80").asText()).startsWith("889.81");
  }
}
