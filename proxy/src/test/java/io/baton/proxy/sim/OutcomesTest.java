package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client is told has become of its commands. */
class OutcomesTest extends ProxyScenario {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRYAGAIN later",
        "MOVED 3300 10.0.0.4:6379",
        "CLUSTERDOWN The cluster is down",
        "LOADING Baton is loading the dataset in memory",
        "READONLY You can't write against a read only replica.",
        "EXECABORT Transaction discarded because of: LOADING x",
        "SCRIPTERROR x"
      })
  void aScriptRunsOnceWhateverItsError(String error) {
    String count = "redis.call('INCR', KEYS[1]) ";
    assertThat(client.call("EVAL", count + "return {err = ARGV[1]}", 1, "b", error))
        .isEqualTo("-" + error);
    assertThat(client.call("EVAL", count + "error({err = ARGV[1]})", 1, "b", error))
        .startsWith("-" + error);
    assertThat(
            client.call(
                "EVAL", count + "for i = 1, 3e6 do end return {err = ARGV[1]}", 1, "b", error))
        .isEqualTo("-" + error);
    assertThat(client.call("GET b")).isEqualTo("3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClientThatStopsSendingGetsEveryReply(boolean throughGateway) {
    SimClient sender =
        app.connect(throughGateway ? SimFront.gateway(sim, List.of(proxy), true) : proxy);
    startMove("b");
    List<Answer> answers = IntStream.range(0, 1000).mapToObj(_ -> sender.queue("INCR b")).toList();
    sender.queue("RPUSH f element");
    Answer popped = sender.queue("BLPOP f 0");
    sender.endOutput();

    assertThat(popped.text()).isEqualTo("[f, element]");
    assertThat(answers.getLast().text()).isEqualTo("1000");
    sim.runUntil("the connection is closed", () -> !sender.isOpen());
  }

  @Test
  void aNodeAnswersAClientThatStopsSendingDuringAHold() {
    SimClient sender = app.connect(first);
    first.run("CLIENT PAUSE 100 WRITE");
    Answer held = sender.queue("INCR b");
    sender.endOutput();

    assertThat(held.text()).isEqualTo("1");
  }

  @Test
  void aBlockedClientThatStopsSendingTakesNothing() {
    SimClient waiter = app.connect(proxy);
    Answer blocked = waiter.send("BLPOP b 0");
    sim.runFor(50);
    waiter.endOutput();

    assertThat(blocked.text()).isEqualTo(Answer.CLOSED);
    assertThat(client.call("RPUSH b kept")).isEqualTo("1");
    assertThat(client.call("LLEN b")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void waitNeverConfirmsAWriteThatWasLost(boolean crashes) {
    client.call("SET b old");
    assertThat(client.call("WAIT 1 0")).isEqualTo("1");
    cluster.nodes().stream().filter(node -> !node.equals(first)).forEach(first::partitionFrom);
    assertThat(client.call("SET b lost")).isEqualTo("OK");
    if (crashes) {
      first.losePower();
    }
    awaitPromotion(firstReplica);
    first.cutFrom(firstReplica);
    sim.heal();
    if (crashes) {
      first.start();
    }
    sim.pollUntil("the shard is whole again", () -> first.isInStepWith(firstReplica));

    assertThat(client.call("WAIT 1 1000")).isEqualTo("0");
    assertThat(client.call("WAIT 1 1000")).isEqualTo("0");
    assertThat(client.call("GET b")).isEqualTo("old");
    client.call("SET b new");
    assertThat(client.call("WAIT 1 5000")).isEqualTo("1");
  }

  @Test
  void waitConfirmsAWriteAcrossARollingRestart() {
    client.call("SET b value");
    first.terminate();
    sim.runUntil("the primary has stopped", () -> !first.isUp());
    first.start();

    assertThat(client.call("WAIT 1 0")).isEqualTo("1");
  }

  @Test
  void aReplyOverANodesLimitFailsNoOtherCommand() {
    client.call("SET b", "v".repeat(300_000));
    first.run("CONFIG SET client-output-buffer-limit", "normal 10kb 0 0");
    SimClient other = app.connect(proxy);
    other.call("PING");
    Answer big = client.send("GET b");
    List<Answer> writes = IntStream.range(0, 100).mapToObj(_ -> other.send("INCR f")).toList();

    assertThat(big.text()).hasSize(300_000);
    assertThat(writes.getLast().text()).isEqualTo("100");
  }

  @Test
  void infoLeavesOutADeadShardAndItsCountersNeverFall() {
    IntStream.range(0, 200).forEach(_ -> client.call("GET b"));
    long before = info().number("keyspace_misses");
    first.losePower();
    firstReplica.losePower();

    InfoFields after = info();
    assertThat(after.number("proxy_unreachable_shards")).isEqualTo(1);
    assertThat(after.number("keyspace_misses")).isEqualTo(before).isEqualTo(200);
    assertThat(app.connect(proxy).call("SET a 1")).isEqualTo("OK");
  }

  @Test
  void scanCursorsFitInADouble() {
    for (int database : List.of(0, 3)) {
      client.call("SELECT", database);
      IntStream.range(0, 500).forEach(i -> client.call("SET", i, i));
      Set<String> keys = new HashSet<>();
      long cursor = 0;
      do {
        List<Reply> page = client.send("SCAN", cursor).success().asList();
        cursor = Long.parseLong(page.getFirst().asText());
        assertThat(cursor).isLessThan(1L << 53);
        page.getLast().asList().forEach(key -> keys.add(key.asText()));
        if (database == 3 && keys.size() > 100 && first.jobs().isEmpty()) {
          move("3");
        }
      } while (cursor != 0);
      assertThat(keys).hasSize(500);
    }
  }

  @Test
  @Tag("long")
  void aScanByOneEndsThoughKeysShareTheBitsThatTheCursorKeeps() {
    client.call("SELECT 3");
    for (int from = 0; from < 1_200_000; from += 10_000) {
      client.call(
          "EVAL", "for i = ARGV[1], ARGV[1] + 9999 do redis.call('SET', i, 1) end", 0, from);
    }
    Set<String> cursors = new HashSet<>();
    String cursor = "0";
    for (int page = 0; page < 20_000; page++) {
      cursor = client.send("SCAN", cursor, "COUNT", 1).success().asList().getFirst().asText();
      assertThat(cursors.add(cursor)).as("page %d gets further", page).isTrue();
    }
  }

  @Test
  void aCrossSlotErrorNamesBothWaysOut() {
    assertThat(client.call("RENAME a b"))
        .startsWith("-CROSSSLOT")
        .contains("{hash tag}", "whole database");
  }

  private InfoFields info() {
    return InfoFields.parse(client.call("INFO"));
  }

  @Test
  void aSplitWriteThatFailsInOneSlotSaysThatItRanInTheOthers() {
    first.run("CONFIG SET min-replicas-to-write 9");
    assertThat(client.call("MSET a 1 b 1 c 1"))
        .startsWith("-NOREPLICAS")
        .endsWith("ran in 2 of its 3 slots)");
    assertThat(client.call("MSET b 1 f 1")).startsWith("-NOREPLICAS").doesNotContain("ran in");
  }
}
