package io.baton.verify.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a comparison of replies cannot show: the passing of time, long scans, and limits. */
class KeyspaceTest {
  private static final Reply NIL = new Reply.Nil();

  @AutoClose private final Servers servers;
  private final Endpoint endpoint;
  private final RespClient client;

  KeyspaceTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    endpoint = servers.baton();
    client = servers.connect(endpoint);
  }

  @Test
  void keysExpireUnaskedAndTheReplicaIsTold() throws IOException {
    RespClient replica = replica();
    client.require("SET", "stays", "1");
    client.require("SET", "a", "1", "PX", "20");
    client.require("MSETEX", "2", "b", "1", "c", "1", "PX", "20");

    Servers.eventually(() -> assertThat(client.require("DBSIZE").asLong()).isEqualTo(1));
    Servers.awaitCaughtUp(replica, client);
    assertThat(replica.require("DBSIZE").asLong()).isEqualTo(1);
    assertThat(Servers.info(client)).containsEntry("expired_keys", "3");
  }

  @Test
  void expiredKeysThatAReplicaStillHasAreHiddenFromEveryCommand() throws IOException {
    RespClient replica = replica("--replica-read-only", "no");
    for (String key : List.of("a", "b", "c")) {
      replica.require("SET", key, "7", "PX", "1");
    }
    Servers.eventually(
        () -> assertThat(replica.require("EXISTS", "a", "b", "c").asLong()).isZero());

    assertThat(replica.require("DBSIZE").asLong()).isEqualTo(3);
    assertThat(replica.require("RANDOMKEY")).isEqualTo(NIL);
    assertThat(replica.require("KEYS", "*").asList()).isEmpty();
    assertThat(replica.require("SCAN", "0").asList().getLast().asList()).isEmpty();
    assertThat(replica.require("TTL", "a").asLong()).isEqualTo(-2);
    assertThat(replica.require("INCR", "a").asLong()).isEqualTo(1);
    replica.require("APPEND", "b", "x");
    replica.require("SETRANGE", "c", "1", "x");
    assertThat(replica.require("MGET", "a", "b", "c").asList().stream().map(Reply::asText))
        .containsExactly("1", "x", "\0x");
  }

  @Test
  void aScanFindsEveryKeyThatStaysWhileOthersComeAndGo() throws IOException {
    setMany("stays:", 2000);
    Set<String> seen = new HashSet<>();
    String cursor = "0";
    int step = 0;
    do {
      List<Reply> page =
          client.require("SCAN", cursor, "MATCH", "stays:*", "COUNT", "200").asList();
      cursor = page.getFirst().asText();
      page.getLast().asList().forEach(key -> seen.add(key.asText()));
      if (++step <= 10) {
        setMany("passes:" + step + ":", 1000);
      } else if (step <= 20) {
        deleteMatching("passes:" + (step - 10) + ":*");
      }
    } while (!cursor.equals("0"));

    assertThat(step).isGreaterThan(10);
    assertThat(seen).hasSize(2000).allMatch(key -> key.startsWith("stays:"));
  }

  @Test
  void protoMaxBulkLenBoundsStringsAndLcsButNotWhatAReplicaTakes() throws IOException {
    RespClient replica = replica("--proto-max-bulk-len", "1mb");
    client.require("SETRANGE", "long", "2000000", "x");
    client.require("SETRANGE", "short", "600", "x");
    client.require("CONFIG", "SET", "proto-max-bulk-len", "1mb");

    assertThatThrownBy(() -> client.require("APPEND", "long", "x"))
        .hasMessageContaining("maximum allowed size");
    assertThatThrownBy(() -> client.require("SETRANGE", "new", "1048576", "x"))
        .hasMessageContaining("maximum allowed size");
    assertThatThrownBy(() -> client.require("LCS", "short", "short"))
        .hasMessageContaining("LCS exceeds");
    Servers.awaitCaughtUp(replica, client);
    assertThat(replica.require("STRLEN", "long").asLong()).isEqualTo(2_000_001);
  }

  @Test
  void aCommandMayHaveManyKeys() throws IOException {
    setMany("key:", 500);

    assertThat(deleteMatching("key:*")).isEqualTo(500);
    assertThat(client.require("DBSIZE").asLong()).isZero();
  }

  @Test
  void restoreTakesAccessHintsFromAClientAndFromAValkeyPrimary() throws IOException {
    Endpoint valkeyEndpoint = servers.valkey();
    RespClient valkey = servers.connect(valkeyEndpoint);
    client.require("SET", "key", "value");
    String payload = new String(((Reply.Bulk) client.require("DUMP", "key")).bytes(), ISO_8859_1);
    List<byte[]> restore =
        Requests.encode(List.of("RESTORE", "copy", "0", payload, "IDLETIME", "5"));

    client.send(restore);
    client.receive();
    assertThat(client.require("OBJECT", "IDLETIME", "copy").asLong()).isGreaterThanOrEqualTo(5);

    client.require("REPLICAOF", valkeyEndpoint.host(), "" + valkeyEndpoint.port());
    Servers.awaitCaughtUp(client, valkey);
    valkey.send(restore);
    valkey.receive();
    Servers.awaitCaughtUp(client, valkey);
    assertThat(client.require("GET", "copy").asText()).isEqualTo("value");
  }

  private RespClient replica(String... directives) throws IOException {
    RespClient replica = servers.connect(servers.baton(directives));
    replica.require("REPLICAOF", endpoint.host(), "" + endpoint.port());
    Servers.awaitCaughtUp(replica, client);
    return replica;
  }

  private void setMany(String prefix, int count) throws IOException {
    Stream<String> pairs =
        IntStream.range(0, count).boxed().flatMap(i -> Stream.of(prefix + i, "value"));
    client.require(Stream.concat(Stream.of("MSET"), pairs).toArray(String[]::new));
  }

  private long deleteMatching(String pattern) throws IOException {
    Stream<String> keys = client.require("KEYS", pattern).asList().stream().map(Reply::asText);
    return client.require(Stream.concat(Stream.of("DEL"), keys).toArray(String[]::new)).asLong();
  }
}
