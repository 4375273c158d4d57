package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import io.baton.store.bytes.ByteSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AppendOnlyTest extends Scenario {
  private static final String DIRECTORY = "appendonlydir/appendonly.aof.";
  private static final String FIRST_INCREMENT = DIRECTORY + "1.incr.aof";

  private final SimNode node =
      sim.node("node", "save ''", "repl-diskless-sync-delay 0", "appendonly yes");

  @Test
  void noAcknowledgedWriteIsLostOverPowerCutsAndRewrites() {
    node.configure("appendfsync always", "auto-aof-rewrite-min-size 2kb");
    long[] acknowledged = new long[4];
    int[] rewrites = {0};
    node.watch(point -> rewrites[0] += point == NodePoint.AOF_REWRITTEN ? 1 : 0);
    for (int life = 0; life < 300; life++) {
      node.start();
      for (int i = 0; i < acknowledged.length; i++) {
        long found = Long.parseLong(node.call("INCRBY counter" + i + " 0"));
        assertThat(found).isBetween(acknowledged[i], acknowledged[i] + 1);
        assertThat(node.call("INCRBY twin" + i + " 0")).isEqualTo("" + found);
        acknowledged[i] = found;
        SimClient client = app.connect(node);
        client.call("PING");
        keepCounting(client, i, acknowledged);
      }
      sim.runFor(sim.random().nextInt(120));
      node.losePower();
      sim.runFor(5);
    }

    assertThat(rewrites[0]).isGreaterThan(50);
    assertThat(node.disk().names()).anyMatch(name -> name.contains(".torn-"));
  }

  @Test
  void noReplyTellsOfAWriteBeforeItIsDurable() {
    startWithBase("appendfsync always");
    node.disk().setDelay(100);
    SimClient leaver = app.connect(node);
    Answer write = leaver.queue("SET k v");
    Answer quit = leaver.send("QUIT");
    sim.runFor(10);
    Answer read = app.connect(node).send("GET k");
    Answer script = app.connect(node).send("EVAL \"return redis.call('INCR', 'n')\" 0");
    assertThat(app.connect(node).call("PING")).isEqualTo("PONG");
    sim.runFor(50);

    assertThat(List.of(write, quit, read, script)).noneMatch(Answer::isDone);
    assertThat(Stream.of(write, quit, read, script).map(Answer::text))
        .containsExactly("OK", "OK", "v", "1");
  }

  @Test
  void clientsShareAnFsync() {
    startWithBase("appendfsync always");
    node.disk().setDelay(100);
    long began = sim.clock().millis();
    List<Answer> writes =
        Stream.generate(() -> app.connect(node).send("INCR n")).limit(50).toList();
    writes.forEach(Answer::success);

    assertThat(sim.clock().millis() - began).isLessThan(300);
  }

  @Test
  void everysecLosesLittleMoreThanASecond() {
    startWithBase();
    node.run("SET early v");
    sim.runFor(1100);
    node.losePower();

    assertThat(node.start().call("GET early")).isEqualTo("v");
  }

  @Test
  void waitaofCountsThisNodeAndItsReplicas() {
    startWithBase();
    SimNode replica = replica("appendonly yes");
    replica("appendonly no");
    SimClient client = app.connect(node);
    client.call("SET k v");

    assertThat(client.call("WAITAOF 1 1 0")).isEqualTo("[1, 1]");
    replica.losePower();
    node.losePower();
    assertThat(replica.start().call("GET k")).isEqualTo("v");
    assertThat(node.start().call("GET k")).isEqualTo("v");
    node.run("CONFIG SET appendfsync no");
    client = app.connect(node);
    client.call("SET k w");
    assertThat(client.call("WAITAOF 1 0 3000")).startsWith("[0,");
  }

  @Test
  void aFullDiskStopsWritesUntilThereIsRoom() {
    startWithBase("appendfsync always");
    node.run("SET k old");
    node.disk().setFull(true);
    Answer caught = app.connect(node).send("APPEND k er");
    node.at(NodePoint.AOF_WRITE_FAILED).await();

    assertThat(node.call("SET k new")).startsWith("-MISCONF").contains("No space left");
    assertThat(node.call("EXISTS k")).isEqualTo("1");
    assertThat(node.call("SHUTDOWN")).startsWith("-ERR Errors trying to SHUTDOWN");
    assertThat(caught.isDone()).isFalse();
    node.disk().setFull(false);
    assertThat(caught.text()).isEqualTo("5");
    node.run("SET other v");
    node.losePower();
    assertThat(node.start().call("MGET k other")).isEqualTo("[older, v]");
  }

  @Test
  void aNodeStartsOnAFullDiskAndServesReads() {
    startWithBase("appendfsync always");
    node.run("SET k old");
    node.disk().setFull(true);
    app.connect(node).send("SET k " + "x".repeat(1000));
    node.at(NodePoint.AOF_WRITE_FAILED).await();
    node.crash();

    assertThat(node.start().call("GET k")).isEqualTo("old");
    assertThat(node.call("SET k new")).startsWith("-MISCONF").contains("No space left");
    node.disk().setFull(false);
    node.at(NodePoint.AOF_REWRITTEN).await();
    node.run("SET other v");
    node.losePower();
    assertThat(node.start().call("MGET k other")).isEqualTo("[old, v]");
    assertThat(node.disk().names()).anyMatch(name -> name.contains(".torn-"));
  }

  @Test
  void aFailedRewriteLeavesTheLastGoodFiles() {
    startWithBase("appendfsync always");
    fill(node, "key", 100, 10_000);
    node.disk().setDelay(10);
    node.run("BGREWRITEAOF");
    sim.runFor(60);
    node.run("SET during v");
    node.disk().setFull(true);
    node.at(NodePoint.AOF_REWRITE_FAILED).await();
    assertThat(node.info("aof_last_bgrewrite_status")).isEqualTo("err");
    node.losePower();
    node.disk().setFull(false);

    assertThat(node.start().call("DBSIZE")).isEqualTo("101");
  }

  @Test
  void aFailedFsyncIsNotTrustedToWorkTheSecondTime() {
    startWithBase("appendfsync always");
    node.disk().failNextSync();
    assertThat(app.connect(node).call("SET k v")).isEqualTo("OK");
    node.losePower();

    assertThat(node.start().call("GET k")).isEqualTo("v");
  }

  @Test
  void aRewriteLeavesOneBaseAndOneIncrement() {
    startWithBase();
    node.run("SET k v");
    node.run("BGREWRITEAOF");
    assertThat(node.call("BGREWRITEAOF")).contains("already in progress");
    node.at(NodePoint.AOF_REWRITTEN).await();
    sim.runFor(100);

    assertThat(node.disk().names())
        .containsExactly(
            DIRECTORY + "2.base.rdb", DIRECTORY + "2.incr.aof", DIRECTORY + "manifest");
  }

  @Test
  void aRewriteWorksWhileTheLogIsOff() {
    node.configure("appendonly no").start().run("SET k v");
    node.run("BGREWRITEAOF");
    sim.pollUntil("it is rewritten", () -> node.info("aof_rewrites").equals("1"));
    node.crash();
    assertThat(node.configure("appendonly yes").start().call("GET k")).isEqualTo("v");
  }

  @Test
  void turningItOnKeepsTheDataThatWasThere() {
    node.configure("appendonly no").start().run("SET saved v");
    node.run("SAVE");
    node.crash();
    startWithBase("appendonly yes");
    node.run("CONFIG SET appendonly no");
    node.run("SET unlogged v");
    node.run("CONFIG SET appendonly yes");
    node.run("SET logged v");
    assertThat(node.call("WAITAOF 1 0 0")).isEqualTo("[1, 0]");
    node.losePower();

    assertThat(node.start().call("DBSIZE")).isEqualTo("3");
  }

  @Test
  void everyTornTailIsCutAndKeptAside() {
    startWithBase("appendfsync always");
    node.run("SET k v");
    int whole = increment().length;
    List.of("MULTI", "SET k w", "SET j w", "EXEC").forEach(node::run);
    node.crash();
    byte[] written = increment();

    int execEnd = new String(written, ISO_8859_1).lastIndexOf("#crc32c");
    for (int length = whole + 1; length < execEnd; length++) {
      node.disk().write(FIRST_INCREMENT, Arrays.copyOf(written, length));
      Moment warning = node.whenLogs("unfinished write");
      node.start();
      warning.await();
      assertThat(node.call("MGET k j")).isEqualTo("[v, (nil)]");
      assertThat(increment()).hasSize(whole);
      assertThat(node.disk().names().stream().map(name -> node.disk().read(name).orElseThrow()))
          .contains(Arrays.copyOfRange(written, whole, length));
      node.crash();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *3        | ?3        | neither a command nor a comment at byte
          vvv       | vwv       | a checksum that does not match
          $3        | $2        | invalid CRLF in request at byte
          #baton1   | #baton2   | a note of a newer Baton at byte
          """)
  void damageElsewhereStopsTheStartAndIsLeftAlone(String good, String bad, String cause) {
    startWithBase("appendfsync always");
    fill(node, "key", 3, 10);
    node.crash();
    byte[] damaged =
        new String(increment(), ISO_8859_1)
            .replaceFirst(Pattern.quote(good), Matcher.quoteReplacement(bad))
            .getBytes(ISO_8859_1);
    node.disk().write(FIRST_INCREMENT, damaged);
    List<String> log = new ArrayList<>();
    node.readLog(log::add);
    node.launch();
    sim.runUntil("it gives up", () -> !node.isUp());

    assertThat(log.getLast()).contains(FIRST_INCREMENT, cause);
    assertThat(increment()).isEqualTo(damaged);
  }

  @Test
  void aCommandThatTheNodeLacksStopsTheStart() {
    startWithBase();
    node.crash();
    node.disk().write(FIRST_INCREMENT, RespWriter.encode("SOT", "k", "v"));

    Moment refusal = node.whenLogs("cannot replay, SOT, at byte 0");
    node.launch();

    refusal.await();
    assertThat(node.isUp()).isFalse();
  }

  @Test
  void aScriptChoosesWhereEachOfItsWritesGoes() {
    startWithBase();
    SimNode replica = replica("appendonly no");
    node.run(
        "EVAL",
        "for _, to in ipairs{'AOF', 'REPLICA', 'NONE', 'ALL'} do"
            + " redis.set_repl(redis['REPL_' .. to]) redis.call('SET', to, 1) end",
        0);
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    node.crash();

    assertThat(replica.call("MGET AOF REPLICA NONE ALL")).isEqualTo("[(nil), 1, (nil), 1]");
    assertThat(node.start().call("MGET AOF REPLICA NONE ALL")).isEqualTo("[1, (nil), (nil), 1]");
  }

  @Test
  void bothSidesResyncPartiallyAfterARestart() {
    startWithBase("appendfsync always");
    SimNode replica = replica("appendonly yes", "appendfsync always", "replica-read-only no");
    SimClient client = app.connect(node);
    for (int round = 0; round < 20; round++) {
      client.call("SELECT " + round % 3);
      client.call("INCR n");
      client.call("PUBLISH channel message");
      replica.call("INCR own");
      client.send("INCR n");
      sim.runFor(sim.random().nextInt(3));
      replica.losePower();
      replica.start();
      sim.pollUntil("it is back", () -> replica.isInStepWith(node));
    }
    assertThat(node.info("sync_full")).isEqualTo("1");
    assertThat(replica.call("MGET n own")).isEqualTo("[14, 20]");

    node.call("SHUTDOWN");
    node.start();
    sim.pollUntil("it is back", () -> replica.isInStepWith(node));
    assertThat(node.info("sync_full")).isEqualTo("0");
    assertThat(new String(increment(), ISO_8859_1)).doesNotContain("PUBLISH");
  }

  @Test
  void aReplicaThatAnotherServerWroteToSyncsInFull() {
    startWithBase();
    SimNode replica = replica("appendonly yes");
    SimClient client = app.connect(node);
    client.call("SET k v");
    client.call("WAITAOF 0 1 0");
    replica.crash();
    String last =
        replica.disk().names().stream()
            .filter(name -> name.endsWith("incr.aof"))
            .toList()
            .getLast();
    ByteSink file = new ByteSink();
    file.put(replica.disk().read(last).orElseThrow());
    file.put(RespWriter.encode("SELECT", "0"));
    file.put(RespWriter.encode("SET", "k", "foreign"));
    replica.disk().write(last, file.toArray());
    fill(node, "key", 10, 10);
    replica.start();
    sim.pollUntil("it is back", () -> replica.isInStepWith(node));

    assertThat(replica.call("GET k")).isEqualTo("v");
  }

  @Test
  void aFileThatIsCutAtATimestampLoadsAsItWasThen() {
    startWithBase("appendfsync always", "aof-timestamp-enabled yes");
    node.run("SET early v");
    sim.runFor(1000);
    node.run("EVAL", "redis.call('set', 'late', 'v') redis.call('del', 'early')", 0);
    node.crash();
    assertThat(node.start().call("GET late")).isEqualTo("v");
    node.crash();

    String text = new String(node.disk().read(FIRST_INCREMENT).orElseThrow(), ISO_8859_1);
    assertThat(text).containsPattern("(?s)#TS:\\d+\r\n.*early.*#TS:\\d+\r\n.*MULTI");
    node.disk()
        .write(FIRST_INCREMENT, text.substring(0, text.lastIndexOf("#TS:")).getBytes(ISO_8859_1));
    assertThat(node.start().run("KEYS *").asList()).map(Reply::asText).containsExactly("early");
  }

  private void startWithBase(String... settings) {
    node.configure(settings).start();
    sim.pollUntil("it has a base", () -> node.info("aof_rewrites").equals("1"));
  }

  private SimNode replica(String... settings) {
    SimNode replica =
        sim.node("replica" + settings[0], "save ''", "replicaof " + node.address() + " 6379");
    replica.configure(settings).start();
    sim.pollUntil(
        "it is in step",
        () -> replica.isInStepWith(node) && replica.info("aof_rewrite_in_progress").equals("0"));
    return replica;
  }

  private byte[] increment() {
    return node.disk().read(FIRST_INCREMENT).orElseThrow();
  }

  private static void keepCounting(SimClient client, int counter, long[] acknowledged) {
    client.queue("MULTI");
    client.queue("INCR counter" + counter);
    client.queue("INCR twin" + counter);
    Answer answer = client.send("EXEC");
    answer.whenDone(
        () -> {
          if (answer.text().startsWith("[")) {
            acknowledged[counter] = answer.success().asList().getFirst().asLong();
            keepCounting(client, counter, acknowledged);
          }
        });
  }
}
