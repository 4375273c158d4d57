package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Long arguments and replies, on a primary, its replica and its log. */
class LongValuesTest extends Scenario {
  private static final int LENGTH = 2 << 20;
  private static final String VALUE = distinctText(LENGTH);

  private final SimNode node =
      sim.node(
              "node",
              "save ''",
              "repl-diskless-sync-delay 0",
              "appendonly yes",
              "repl-backlog-size 64kb")
          .start();

  @ParameterizedTest
  @CsvSource({
    "SET k, GET k",
    "SETEX k 1000, GETEX k PERSIST",
    "SETNX k, GETDEL k",
    "GETSET k, SET k other GET",
    "MSET a b k, GETSET k other",
    "MSETEX 1 k, GETRANGE k 0 -1",
    "APPEND k, GET k",
    "SETRANGE k 0, GET k",
    "HSET k a b f, HGET k f",
    "HSETNX k f, HGET k f",
    "HSETEX k EX 1000 FIELDS 1 f, HGET k f",
    "RPUSH k a, LMOVE k other RIGHT LEFT",
    "LPUSH k, RPOP k"
  })
  void eachNodeHasOneCopyAndGivesItBack(String write, String read) {
    SimNode replica = replica();

    sendOverNetwork(node, write, VALUE);
    assertThat(storeOf(node).usedBytes()).isBetween((long) LENGTH, LENGTH * 11L / 10);
    awaitEqual(replica);
    assertThat(storeOf(replica).reservedBytes()).isLessThan(2 * LENGTH);
    node.crash();
    node.start();
    assertThat(storeOf(node).reservedBytes()).isLessThan(2 * LENGTH);
    assertThat(node.call(read).equals(VALUE)).isTrue();
    awaitEqual(replica);

    assertThatAllIsFreed(node, replica);
  }

  @Test
  void aValueBeyondAReplicasOutputLimitDoesNotCostItItsLink() {
    SimNode replica = replica();
    node.run("CONFIG SET client-output-buffer-limit", "replica 256kb 0 0");
    sendOverNetwork(node, "SET k", VALUE);

    awaitEqual(replica);
    assertThat(node.info("sync_full")).isEqualTo("1");
  }

  @Test
  void aSnapshotCarriesLongElements() {
    sendOverNetwork(node, "HSET h a", VALUE, "b", VALUE + "!");
    sendOverNetwork(node, "RPUSH l", VALUE, "short", VALUE + "?");
    SimNode replica = replica();
    awaitEqual(replica);
    assertThatAllIsFreed(node, replica);
  }

  @Test
  void aTransactionKeepsItsLongValuesUntilItEnds() {
    SimNode replica = replica();
    SimClient client = app.connect(node);
    for (String end : List.of("DISCARD", "EXEC")) {
      client.queue("MULTI");
      client.queue("SET a", VALUE);
      client.queue("APPEND a", VALUE);
      client.queue("SADD s", VALUE);
      client.call(end);
    }
    client.queue("MULTI");
    client.call("SET b", VALUE);
    node.run("CLIENT KILL TYPE normal");

    assertThat(node.call("GET a").equals(VALUE + VALUE)).isTrue();
    assertThat(node.call("SISMEMBER s", VALUE)).isEqualTo("1");
    awaitEqual(replica);
    node.crash();
    node.start();
    awaitEqual(replica);
    assertThatAllIsFreed(node, replica);
  }

  @Test
  void aLongTransactionWaitsForItsEndInPagesAndIsAppliedAsOne() {
    SimNode replica = replica();
    node.run(
        "EVAL \"for i = 1, 4000 do redis.call('SELECT', i % 2) redis.call('SET', i, string.rep('x',"
            + " i % 1000 == 0 and 200000 or 1000)) end\" 0");
    long pagedBytes = 0;
    while (replica.call("DBSIZE").equals("0")) {
      pagedBytes = storeOf(replica).usedBytes();
      sim.runFor(1);
    }

    assertThat(pagedBytes).isGreaterThan(3 << 20);
    assertThat(replica.call("DBSIZE")).isEqualTo("2000");
    awaitEqual(replica);
    assertThat(node.info("sync_full")).isEqualTo("1");
    long digest = digestOf(node);
    node.crash();
    assertThat(digestOf(node.start())).isEqualTo(digest);
    awaitEqual(replica);
    assertThatAllIsFreed(node, replica);
  }

  @Test
  void aLongConditionIsComparedToItsLastByte() {
    sendOverNetwork(node, "SET k", VALUE);
    SimClient client = app.connect(node);

    assertThat(client.call("DELIFEQ k", VALUE.substring(0, LENGTH - 1) + "!")).isEqualTo("0");
    assertThat(client.call("SET k new IFEQ", VALUE)).isEqualTo("OK");
  }

  @Test
  void aReplyIsOfTheValueAsItWas() {
    node.run("CONFIG SET appendfsync always");
    sendOverNetwork(node, "SET k", VALUE);
    SimClient client = app.connect(node);
    client.queue("SET other 1");
    Answer before = client.queue("GET k");
    client.queue("SETRANGE k 100000 changed");
    client.call("DEL k");

    assertThat(before.text().equals(VALUE)).isTrue();
    assertThatAllIsFreed(node);
  }

  @Test
  void whatArrivesBehindAWaitingCommandGoesToPagesToo() {
    SimClient client = app.connect(node);
    client.queue("BLPOP nothing 1");
    client.queue("SET a", VALUE);
    Answer last = client.send("SET b", VALUE);
    sim.runFor(500);

    assertThat(storeOf(node).usedBytes()).isGreaterThan(2 * LENGTH);
    sim.runUntil("it has run", last::isDone);
    assertThat(node.call("GET a").equals(VALUE) && node.call("GET b").equals(VALUE)).isTrue();
  }

  @Test
  void anArgumentThatCannotFitIsRefusedByItsLengthAndTheConnectionGoesOn() {
    node.run("CONFIG SET maxmemory 1mb maxmemory-policy allkeys-lru");
    node.run("SET kept 1");
    SimClient client = app.connect(node);
    client.queue("MULTI");
    Answer refused = client.send("MSET a", VALUE, "b", VALUE);
    sim.runUntil("it is refused", refused::isDone);

    assertThat(refused.text()).startsWith("-OOM");
    assertThat(Long.parseLong(node.info("total_net_input_bytes"))).isLessThan(LENGTH / 4);
    assertThat(client.call("EXEC")).startsWith("-EXECABORT");
    assertThat(client.call("GET kept")).isEqualTo("1");
    assertThatAllIsFreed(node);
  }

  @Test
  void aCacheEvictsForAValueWhileItArrives() {
    node.run("CONFIG SET maxmemory 3mb maxmemory-policy allkeys-lru");
    fill(node, "old", 300, 10_000);
    sim.runFor(2000);
    long before = storeOf(node).reservedBytes();

    sendOverNetwork(node, "SET k", VALUE);

    assertThat(node.call("STRLEN k")).isEqualTo("" + LENGTH);
    assertThat(storeOf(node).usedBytes()).isLessThan(before + LENGTH / 2);
  }

  @Test
  void aLogThatEndsInALongValueIsCutBeforeIt() {
    sendOverNetwork(node, "SET a", VALUE);
    sendOverNetwork(node, "SET b", VALUE);
    node.crash();
    String file =
        node.disk().names().stream()
            .filter(name -> name.contains("incr"))
            .findFirst()
            .orElseThrow();
    byte[] written = node.disk().read(file).orElseThrow();
    node.disk().write(file, Arrays.copyOf(written, written.length - LENGTH / 2));

    assertThat(node.start().call("KEYS *")).isEqualTo("[a]");
    assertThatAllIsFreed(node);
  }

  private SimNode replica() {
    SimNode replica =
        sim.node(
                "replica",
                "save ''",
                "repl-backlog-size 64kb",
                "replicaof " + node.address() + " 6379")
            .start();
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    return replica;
  }

  private void awaitEqual(SimNode replica) {
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    assertThat(digestOf(replica)).isEqualTo(digestOf(node));
  }

  /** Short writes push the last of a long one out of the backlog. */
  private void assertThatAllIsFreed(SimNode... nodes) {
    fill(node, "short", 20, 10_000);
    node.run("FLUSHALL");
    sim.runFor(500);
    for (SimNode each : nodes) {
      assertThat(storeOf(each).usedBytes()).as("%s", each).isZero();
    }
  }
}
