package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Data files, replication and the cluster bus, with a real Valkey or Redis at the other end. */
class BesidePeersTest {
  private static final List<String> DATABASES = List.of("0", "9");
  private static final int SAMPLE_KEYS = 8;

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({
    "baton, valkey-server",
    "baton, redis-server",
    "valkey-server, baton",
    "redis-server, baton"
  })
  void dataFileOfOneIsLoadedByTheOther(String writer, String reader) throws Exception {
    ServerProgram readerProgram = Programs.server(reader);
    Map<String, List<Reply>> saved;
    try (var node = NodeProcess.start(Programs.server(writer), dir)) {
      writeSamples(node, "saved");
      saved = contents(node);
      node.stop();
    }

    try (var node = NodeProcess.start(readerProgram, dir)) {
      assertThat(contents(node)).hasSize(SAMPLE_KEYS).isEqualTo(saved);
    }
  }

  @ParameterizedTest
  @CsvSource({"baton, valkey-server", "valkey-server, baton"})
  void replicaFollowsAndResumesAfterACut(String leader, String follower) throws Exception {
    try (var primary = start(leader, "--repl-diskless-sync-delay", "0");
        var replica = start(follower)) {
      writeSamples(primary, "copied");
      replica.require("REPLICAOF", Ports.HOST, "" + primary.ports().client());
      awaitSameContents(primary, replica, SAMPLE_KEYS);

      writeSamples(primary, "streamed");
      try (RespClient client = primary.connect()) {
        client.require("INCRBYFLOAT", "copied:small", "0.5");
        client.require("EXPIRE", "copied:large", "1000");
        client.require("DEL", "copied:empty");
        assertThat(client.require("WAIT", "1", "20000").asLong()).isOne();
      }
      awaitSameContents(primary, replica, 2 * SAMPLE_KEYS - 1);

      assertThat(primary.require("CLIENT", "KILL", "TYPE", "replica").asLong()).isOne();
      writeSamples(primary, "missed");
      awaitSameContents(primary, replica, 3 * SAMPLE_KEYS - 1);
      assertThat(primary.info("stats"))
          .containsEntry("sync_full", "1")
          .containsEntry("sync_partial_ok", "1");
    }
  }

  @Test
  void batonAndValkeyFormOneClusterAndRedirectToEachOther() throws Exception {
    try (var valkey = start("valkey-server", "--cluster-enabled", "yes");
        var cluster = new LocalCluster(ServerProgram.baton(), dir, List.of())) {
      NodeProcess baton = cluster.startNodes(Ports.free(1)).getFirst();

      cluster.form(List.of(baton, valkey), 2);

      try (RespClient toBaton = baton.connect();
          RespClient toValkey = valkey.connect()) {
        assertThat(toBaton.call("GET", "foo"))
            .isEqualTo(new Reply.Failure("MOVED 12182 " + valkey.endpoint()));
        assertThat(toValkey.call("GET", "bar"))
            .isEqualTo(new Reply.Failure("MOVED 5061 " + baton.endpoint()));
      }
      assertThat(Programs.tool("valkey-cli", "--cluster check " + baton.endpoint()))
          .contains("[OK] All nodes agree about slots configuration.");
    }
  }

  private NodeProcess start(String server, String... directives) throws Exception {
    return NodeProcess.start(Programs.server(server), dir.resolve(server), directives);
  }

  /** A string in each of the forms that a data file has for one. */
  private static void writeSamples(NodeProcess node, String prefix) throws IOException {
    var noise = new byte[100_000];
    new Random(1).nextBytes(noise);
    try (RespClient client = node.connect()) {
      client.require("SET", prefix + ":empty", "");
      client.require("SET", prefix + ":small", "-7");
      client.require("SET", prefix + ":large", "2000000000");
      client.require("SET", prefix + ":padded", "007");
      client.require("SET", prefix + ":compressible", "baton ".repeat(5000));
      client.require("SET", prefix + ":expiring", "value", "EX", "3600");
      client.send(List.of("SET".getBytes(UTF_8), (prefix + ":binary").getBytes(UTF_8), noise));
      assertThat(client.receive().asText()).isEqualTo("OK");
      client.require("SELECT", DATABASES.getLast());
      client.require("SET", prefix + ":élsewhere", "value");
    }
  }

  /** Every key's value and deadline. */
  private static Map<String, List<Reply>> contents(NodeProcess node) throws IOException {
    var contents = new TreeMap<String, List<Reply>>();
    try (RespClient client = node.connect()) {
      for (String database : DATABASES) {
        client.require("SELECT", database);
        for (Reply name : client.require("KEYS", "*").asList()) {
          String key = name.asText();
          contents.put(
              database + " " + key,
              List.of(client.require("GET", key), client.require("PEXPIRETIME", key)));
        }
      }
    }
    return contents;
  }

  private static void awaitSameContents(NodeProcess primary, NodeProcess replica, int keys)
      throws IOException {
    Map<String, List<Reply>> expected = contents(primary);
    assertThat(expected).hasSize(keys);
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreException(IOException.class) // A replica that is loading refuses reads.
        .untilAsserted(() -> assertThat(contents(replica)).isEqualTo(expected));
  }
}
