package io.baton.proxy;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client of the proxy has under way while slots change shard. */
@Timeout(120)
class ProxyMovesTest {
  private static final int HALF = KeySlot.COUNT / 2;

  /** A key of the first shard. */
  private static final String KEY = "b";

  @AutoClose private final Servers servers;
  private List<Endpoint> nodes;
  private Endpoint address;
  private RespClient proxy;

  ProxyMovesTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"baton", "valkey-server"})
  void aScanFindsEveryKeyThoughSlotsMoveBackAndForth(String program) throws IOException {
    start(program);
    Set<String> missing = new HashSet<>();
    for (int i = 0; i < 5000; i++) {
      // Some slots take several pages.
      String key = i % 2 == 0 ? "key" + i : "{" + i % 7 + "}" + i;
      missing.add(key);
      proxy.require("SET", key, "");
    }
    String cursor = "0";
    int pages = 0;
    do {
      List<Reply> page = proxy.require("SCAN", cursor, "COUNT", "100").asList();
      cursor = page.getFirst().asText();
      page.getLast().asList().forEach(key -> missing.remove(key.asText()));
      if (++pages % 4 == 0 && pages <= 32) {
        move(1000, HALF - 1000, pages / 4 % 2);
      }
    } while (!cursor.equals("0"));
    assertThat(pages).isGreaterThan(32);
    assertThat(missing).isEmpty();
  }

  @Test
  void aPipelineKeepsItsOrderAcrossRedirects() throws Exception {
    start("baton");
    CompletableFuture<Void> moves =
        CompletableFuture.runAsync(
            () -> IntStream.range(1, 9).forEach(turn -> move(0, HALF - 2, turn % 2)));
    for (long next = 1; !moves.isDone(); next += 500) {
      for (int i = 0; i < 500; i++) {
        proxy.send("INCR", KEY);
      }
      for (int i = 0; i < 500; i++) {
        assertThat(proxy.receive()).isEqualTo(new Reply.Int(next + i));
      }
    }
    moves.get();
  }

  @Test
  void aSlotThatMovesKeyByKeyIsFollowedThroughAsk() throws IOException {
    start("valkey-server");
    RespClient source = servers.connect(nodes.getFirst());
    RespClient target = servers.connect(nodes.getLast());
    String slot = "" + source.require("CLUSTER", "KEYSLOT", KEY).asLong();
    proxy.require("SET", KEY, "1");
    target.require(
        "CLUSTER", "SETSLOT", slot, "IMPORTING", source.require("CLUSTER", "MYID").asText());
    source.require(
        "CLUSTER", "SETSLOT", slot, "MIGRATING", target.require("CLUSTER", "MYID").asText());
    source.require(
        "MIGRATE", nodes.getLast().host(), "" + nodes.getLast().port(), KEY, "0", "10000");

    assertThat(proxy.require("INCR", KEY).asLong()).isEqualTo(2);
    proxy.require("MULTI");
    proxy.require("INCR", KEY);
    assertThat(proxy.require("EXEC").asList()).containsExactly(new Reply.Int(3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"BLPOP b 0,RPUSH b job", "XREAD BLOCK 60000 STREAMS b $,XADD b * job 1"})
  void aBlockedClientWaitsOnAtTheNewOwner(String waitAndWake) throws IOException {
    start("baton");
    String[] commands = waitAndWake.split(",", -1);
    RespClient waiting = block(commands[0]);
    move(0, HALF - 2, 1);
    proxy.require(commands[1].split(" ", -1));
    assertThat(waiting.receive().toString()).contains("job");
  }

  @Test
  void aBlockedClientIsSentAgainWithTheRestOfItsTimeout() throws IOException {
    start("baton");
    RespClient target = servers.connect(nodes.getLast());
    target.require("CONFIG", "SET", "slowlog-log-slower-than", "0");
    RespClient waiting = block("BLPOP b 100");
    move(0, HALF - 2, 1);
    proxy.require("RPUSH", KEY, "job");
    waiting.receive();
    List<Reply> resent =
        target.require("SLOWLOG", "GET", "-1").asList().stream()
            .map(entry -> entry.asList().get(3).asList())
            .filter(words -> words.getFirst().asText().equals("BLPOP"))
            .findFirst()
            .orElseThrow();
    assertThat(Double.parseDouble(resent.getLast().asText())).isStrictlyBetween(0.0, 100.0);
  }

  @Test
  void aWatchThatItsSlotLeavesBehindAbortsTheTransaction() throws IOException {
    start("baton");
    proxy.require("WATCH", KEY);
    move(0, HALF - 2, 1);
    proxy.require("MULTI");
    proxy.require("SET", KEY, "value");
    assertThat(proxy.require("EXEC")).isEqualTo(new Reply.Nil());
    assertThat(proxy.require("EXISTS", KEY).asLong()).isZero();
  }

  @Test
  void aShardSubscriptionIsRenewedOnTheNewOwner() throws IOException {
    start("baton");
    RespClient subscriber = servers.connect(address);
    subscriber.require("SSUBSCRIBE", KEY);
    move(0, HALF - 2, 1);
    RespClient target = servers.connect(nodes.getLast());
    eventually(() -> assertThat(target.require("SPUBLISH", KEY, "news").asLong()).isEqualTo(1));
    assertThat(subscriber.receive().asList())
        .map(Reply::asText)
        .containsExactly("smessage", KEY, "news");
  }

  private void start(String program) throws IOException {
    nodes = servers.cluster(program, 2);
    address = Proxies.start(servers, nodes.getFirst());
    proxy = servers.connect(address);
  }

  private RespClient block(String command) throws IOException {
    RespClient waiting = servers.connect(address);
    waiting.send(command.split(" ", -1));
    waiting.flush();
    eventually(() -> assertThat(Servers.info(proxy)).containsEntry("blocked_clients", "1"));
    return waiting;
  }

  /** Returns once both nodes agree that the slots have moved. */
  private void move(int first, int last, int toShard) {
    try {
      RespClient source = servers.connect(nodes.get(1 - toShard));
      RespClient target = servers.connect(nodes.get(toShard));
      source.require(
          "CLUSTER",
          "MIGRATESLOTS",
          "SLOTSRANGE",
          "" + first,
          "" + last,
          "NODE",
          target.require("CLUSTER", "MYID").asText());
      for (RespClient node : List.of(source, target)) {
        eventually(
            () ->
                assertThat(node.require("CLUSTER", "GETSLOTMIGRATIONS").asList())
                    .isNotEmpty()
                    .allMatch(job -> job.asMap().get("state").asText().equals("success")));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
