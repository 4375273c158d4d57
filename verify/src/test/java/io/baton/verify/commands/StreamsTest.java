package io.baton.verify.commands;

import static io.baton.verify.commands.StreamFamily.timeless;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the differential test does not reach: deep streams, their groups' copies, and waiting. */
class StreamsTest {
  private static final String[] SMALL_NODES = {"--stream-node-max-entries", "4"};

  @AutoClose private final Servers servers;

  StreamsTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void groupsAgreeWithValkeysAndReachEveryReplica(int protocol) throws IOException {
    compare(protocol, 4);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void theSameHoldsOverLongerRuns(int protocol) throws IOException {
    compare(protocol, 60);
  }

  @ParameterizedTest
  @ValueSource(strings = {"valkey-server", "redis-server"})
  void aPeerRestoresWhatBatonDumpedAndBatonWhatThePeerDumped(String program) throws IOException {
    RespClient baton = servers.connect(servers.baton());
    RespClient peer = servers.connect(servers.peer(program));
    baton.require("XGROUP", "CREATE", "x1", "idle", "$", "MKSTREAM");
    baton.require("XGROUP", "CREATE", "x2", "g", "0", "MKSTREAM");
    for (int i = 1; i <= 300; i++) {
      baton.require("XADD", "x2", "*", i % 7 == 0 ? "other" : "f", "v".repeat(i * i % 5000));
    }
    baton.require("XADD", "x2", "18446744073709551615-18446744073709551614", "n", "-12345678901");
    baton.require("XREADGROUP", "GROUP", "g", "ann", "COUNT", "150", "STREAMS", "x2", ">");
    baton.require("XREADGROUP", "GROUP", "g", "bob", "STREAMS", "x2", ">");
    for (String key : List.of("x1", "x2")) {
      carry(key, baton, peer);
      assertThat(holdings(peer, key)).isEqualTo(holdings(baton, key));
      peer.require("XTRIM", key, "MAXLEN", "290");
      carry(key, peer, baton);
      assertThat(holdings(baton, key)).isEqualTo(holdings(peer, key));
    }
  }

  @Test
  void waitingReadersAreServedInOrderAndLearnThatTheirGroupIsGone() throws IOException {
    Endpoint endpoint = servers.baton();
    RespClient writer = servers.connect(endpoint);
    writer.require("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM");
    RespClient first = waiting(endpoint, writer, "XREADGROUP GROUP g ann BLOCK 0 STREAMS s >");
    RespClient second = waiting(endpoint, writer, "XREADGROUP GROUP g bob BLOCK 0 STREAMS s >");
    RespClient alone = waiting(endpoint, writer, "XREAD BLOCK 0 STREAMS absent s $ $");
    writer.require("XADD", "s", "1-1", "f", "v");
    assertThat(timeless(first.receive()))
        .isEqualTo(timeless(alone.receive()))
        .isEqualTo("*[*[s, *[*[1-1, *[f, v]]]]]");
    writer.require("XGROUP", "DESTROY", "s", "g");
    assertThat(second.receive().toString()).contains("NOGROUP");
  }

  @Test
  void aGroupMayBeNamedLikeTheKeywordBeforeTheKeys() throws IOException {
    String line = "COMMAND GETKEYS XREADGROUP COUNT 1 GROUP streams streams STREAMS key >";

    Reply keys = servers.connect(servers.baton()).require(line.split(" ", -1));

    assertThat(timeless(keys)).isEqualTo("*[key]");
  }

  private void compare(int protocol, int rounds) throws IOException {
    Endpoint ours = servers.baton(SMALL_NODES);
    Endpoint theirs = servers.valkey(SMALL_NODES);
    RespClient baton = speaking(protocol, ours);
    RespClient valkey = speaking(protocol, theirs);
    List<RespClient> ourReplicas = replicas(protocol, ours);
    List<RespClient> theirReplicas = replicas(protocol, theirs);
    Requests requests = new Requests(protocol, new StreamFamily().templates());
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < 300; i++) {
        List<String> request = requests.next();
        assertThat(timeless(ask(baton, request)))
            .as("round %d: %s", round, request)
            .isEqualTo(timeless(ask(valkey, request)));
      }
      assertThat(describe(baton)).isEqualTo(describe(valkey));
      for (RespClient replica : ourReplicas) {
        Servers.awaitCaughtUp(replica, baton);
        assertThat(describe(replica)).isEqualTo(describe(baton));
      }
      // Valkey does not pass everything on, so its own replica is the measure.
      theirReplicas.forEach(replica -> Servers.awaitCaughtUp(replica, valkey));
      assertThat(describe(theirReplicas.getFirst())).isEqualTo(describe(theirReplicas.getLast()));
      if (round % 5 == 4) {
        baton.require("FLUSHALL");
        valkey.require("FLUSHALL");
      }
    }
  }

  private RespClient waiting(Endpoint endpoint, RespClient observer, String line)
      throws IOException {
    String before = Servers.info(observer).get("blocked_clients");
    RespClient client = servers.connect(endpoint);
    client.send(Requests.encode(List.of(line.split(" ", -1))));
    client.flush();
    Servers.eventually(
        () -> assertThat(Servers.info(observer).get("blocked_clients")).isNotEqualTo(before));
    return client;
  }

  private RespClient speaking(int protocol, Endpoint endpoint) throws IOException {
    RespClient client = servers.connect(endpoint);
    client.require("HELLO", Integer.toString(protocol));
    return client;
  }

  private List<RespClient> replicas(int protocol, Endpoint primary) throws IOException {
    List<RespClient> replicas =
        List.of(
            speaking(protocol, servers.baton(Servers.replicaOf(primary))),
            speaking(protocol, servers.valkey(Servers.replicaOf(primary))));
    RespClient source = servers.connect(primary);
    replicas.forEach(replica -> Servers.awaitCaughtUp(replica, source));
    return replicas;
  }

  private static String describe(RespClient server) throws IOException {
    return timeless(server.call("XINFO", "STREAM", "x1", "FULL", "COUNT", "0"))
        + timeless(server.call("XINFO", "STREAM", "x2", "FULL", "COUNT", "0"));
  }

  /** What Redis reports as Valkey does. */
  private static List<Object> holdings(RespClient server, String key) throws IOException {
    Map<String, Reply> info = server.require("XINFO", "STREAM", key).asMap();
    return List.of(
        info.get("last-generated-id"),
        info.get("entries-added"),
        server.require("XRANGE", key, "-", "+"),
        server.require("XINFO", "GROUPS", key),
        timeless(server.call("XPENDING", key, "g", "-", "+", "1000")));
  }

  private static void carry(String key, RespClient from, RespClient to) throws IOException {
    String payload = new String(((Reply.Bulk) from.require("DUMP", key)).bytes(), ISO_8859_1);
    assertThat(ask(to, List.of("RESTORE", key, "0", payload, "REPLACE")).asText()).isEqualTo("OK");
  }

  private static Reply ask(RespClient server, List<String> request) throws IOException {
    server.send(Requests.encode(request));
    return server.receive();
  }
}
