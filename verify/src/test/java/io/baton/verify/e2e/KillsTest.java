package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.verify.bench.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real primary, killed in the middle of its writes and rewrites. */
class KillsTest {
  private static final int CLIENTS = 4;
  private static final int BALLAST_KEYS = 20_000;

  @TempDir Path dir;
  private final AtomicLongArray acknowledged = new AtomicLongArray(CLIENTS);

  @Test
  void neitherItsLogNorItsReplicaLacksAnAcknowledgedWrite() throws Exception {
    killRepeatedly(4, "everysec");
  }

  @ParameterizedTest
  @ValueSource(strings = {"everysec", "always"})
  @Tag("long")
  void notInAHundredKillsEither(String policy) throws Exception {
    killRepeatedly(100, policy);
  }

  private void killRepeatedly(int kills, String policy) throws Exception {
    var random = new SplittableRandom(1);
    String[] directives = {
      "--save",
      "",
      "--appendonly",
      "yes",
      "--appendfsync",
      policy,
      "--repl-diskless-sync-delay",
      "0"
    };
    try (var node = NodeProcess.start(ServerProgram.baton(), dir, directives);
        var replica = NodeProcess.start(ServerProgram.baton(), dir.resolve("r"), "--save", "")) {
      new Keys(BALLAST_KEYS, 0, KeySlot.COUNT - 1).loadInto(node);
      replica.require("REPLICAOF", node.endpoint().host(), "" + node.endpoint().port());
      for (int kill = 0; kill < kills; kill++) {
        eventually(() -> assertThat(info(node)).contains("state=online"));
        long goal = acknowledged.get(0) + random.nextInt(1, 300);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
          IntStream.range(0, CLIENTS).forEach(client -> threads.execute(() -> push(node, client)));
          threads.execute(() -> rewriteWithoutPause(node));
          try {
            eventually(() -> assertThat(acknowledged.get(0)).isGreaterThanOrEqualTo(goal));
          } finally {
            node.kill();
          }
        }
        eventually(() -> assertThat(info(replica)).contains("master_link_status:down"));
        for (int client = 0; client < CLIENTS; client++) {
          assertThat(replica.require("LLEN", "list" + client).asLong())
              .isGreaterThanOrEqualTo(acknowledged.get(client));
        }
        node.restart();
        assertAllIsThere(node);
      }
      assertThat(Files.readString(dir.resolve(NodeProcess.LOG_FILE))).contains("Rewrote");
    }
  }

  private static String info(NodeProcess node) throws IOException {
    return node.require("INFO", "replication").asText();
  }

  private void assertAllIsThere(NodeProcess node) throws IOException {
    for (int client = 0; client < CLIENTS; client++) {
      List<Long> list =
          node.require("LRANGE", "list" + client, "0", "-1").asList().stream()
              .map(Reply::asLong)
              .toList();
      long sure = acknowledged.get(client);
      assertThat((long) list.size()).isBetween(sure, sure + 1);
      assertThat(list).isEqualTo(LongStream.rangeClosed(1, list.size()).boxed().toList());
      acknowledged.set(client, list.size());
    }
    assertThat(node.require("DBSIZE").asLong()).isGreaterThan(BALLAST_KEYS);
  }

  private void push(NodeProcess node, int client) {
    untilKilled(
        node,
        connection -> {
          String next = Long.toString(acknowledged.get(client) + 1);
          acknowledged.set(client, connection.require("RPUSH", "list" + client, next).asLong());
        });
  }

  private static void rewriteWithoutPause(NodeProcess node) {
    untilKilled(node, connection -> connection.call("BGREWRITEAOF"));
  }

  private interface Step {
    void take(RespClient connection) throws IOException;
  }

  private static void untilKilled(NodeProcess node, Step step) {
    try (RespClient connection = node.connect()) {
      while (true) {
        step.take(connection);
      }
    } catch (IOException expected) {
      // The node was killed.
    }
  }
}
