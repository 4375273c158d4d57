package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavingTest extends Scenario {
  private static final String FILE = "dump.rdb";

  private final SimNode node = sim.node("node", "save 10 2").start();

  @Test
  void aSavePointNeedsBothItsTimeAndItsChanges() {
    node.run("INCR n");
    sim.runFor(11_000);
    assertThat(node.disk().read(FILE)).isEmpty();

    node.run("INCR n");
    node.at(NodePoint.SAVED).await();
    node.run("INCRBY n 10");
    node.run("INCRBY n 10");
    sim.runFor(9000);
    node.crash();

    assertThat(node.start().call("GET n")).isEqualTo("2");
  }

  @Test
  void aSaveHoldsTheDataAsItWasWhenTheSaveBegan() {
    fill(node, "key", 200, 10_000);
    node.disk().setDelay(10);
    Moment saved = node.at(NodePoint.SAVED).then(node::crash);

    node.run("BGSAVE");
    sim.runFor(15);
    fill(node, "key", 300, 1);
    saved.await();

    assertThat(node.start().call("DBSIZE")).isEqualTo("200");
    for (int i = 0; i < 200; i++) {
      assertThat(node.call("STRLEN key" + i)).isEqualTo("10000");
    }
  }

  @Test
  void aCrashInMidSaveLeavesTheLastFile() {
    node.run("SET k old");
    node.run("SAVE");
    fill(node, "key", 100, 10_000);
    node.disk().setDelay(10);

    node.run("BGSAVE");
    sim.runFor(35);
    node.crash();

    assertThat(node.start().call("KEYS *")).isEqualTo("[k]");
  }

  @Test
  void aFailingDiskStopsWritesUntilASaveSucceeds() {
    node.run("SET k v");
    node.disk().setFull(true);

    assertThat(node.call("SAVE")).contains("No space left on device");
    assertThat(node.call("SET k w")).startsWith("-MISCONF");
    assertThat(node.call("GET k")).isEqualTo("v");

    node.disk().setFull(false);
    node.at(NodePoint.SAVED).await();
    assertThat(node.call("SET k w")).isEqualTo("OK");
  }

  @Test
  void aShutdownSavesEveryAcknowledgedWrite() {
    node.run("INCR n");
    node.disk().setDelay(50);
    Answer shutdown = app.connect(node).send("SHUTDOWN");
    node.at(NodePoint.SHUTTING_DOWN).await();

    assertThat(app.connect(node).call("INCR n")).isEqualTo(Answer.CLOSED);
    assertThat(shutdown.text()).isEqualTo(Answer.CLOSED);
    assertThat(node.start().call("GET n")).isEqualTo("1");
  }

  @Test
  void aNodeThatCannotSaveStaysUpUnlessForced() {
    node.run("SET k v");
    node.disk().setFull(true);
    SimClient client = app.connect(node);

    assertThat(client.call("SHUTDOWN")).startsWith("-ERR Errors trying to SHUTDOWN");
    assertThat(client.call("GET k")).isEqualTo("v");
    assertThat(client.call("SHUTDOWN FORCE")).isEqualTo(Answer.CLOSED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"FLUSHALL", "MULTI;FLUSHALL ASYNC;EXEC", "EVAL \"redis.call('FLUSHALL')\" 0"})
  void theReplyToAFlushMeansThatTheFileIsEmptyToo(String commands) {
    node.run("SET k v");
    node.run("SAVE");
    node.disk().setDelay(50);

    List.of(commands.split(";")).forEach(node::run);
    node.crash();

    assertThat(node.start().call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void theSaveAfterAFlushIsInNobodysWay() {
    node.disk().setDelay(50);
    app.connect(node).send("FLUSHALL");
    sim.runFor(10);

    assertThat(node.call("SAVE")).isEqualTo("OK");
  }

  @Test
  void aFlushThatCannotBeSavedSaysSoAndIsSavedLater() {
    node.run("CONFIG SET stop-writes-on-bgsave-error no");
    node.run("SET k v");
    node.run("SAVE");
    node.disk().setFull(true);

    assertThat(node.call("FLUSHALL")).startsWith("-MISCONF").contains("No space left");

    node.disk().setFull(false);
    node.at(NodePoint.SAVED).then(node::crash).await();
    assertThat(node.start().call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void aFlushTakesTheTextOfAnEvalOffTheDiskUntilItIsUsedAgain() {
    String sha = node.call("EVAL", "return redis.sha1hex(ARGV[1])", 0, "return 'secret'");
    node.run("EVAL", "return 'secret'", 0);
    String loaded = node.call("SCRIPT LOAD", "return 'loaded'");

    node.run("FLUSHALL");

    assertThat(new String(node.disk().read(FILE).orElseThrow(), ISO_8859_1))
        .doesNotContain("secret");
    assertThat(node.call("EVALSHA", sha, 0)).isEqualTo("secret");
    node.run("SAVE");
    node.crash();
    assertThat(node.start().call("SCRIPT EXISTS", sha, loaded)).isEqualTo("[1, 1]");
  }

  @Test
  void aFullSyncReachesTheDiskAtOnce() {
    fill(node, "key", 100, 10);
    SimNode replica = sim.node("replica").start();
    replica.run("REPLICAOF", node.address(), 6379);
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    replica.run("REPLICAOF NO ONE");

    sim.runFor(100);
    replica.crash();

    assertThat(replica.start().call("DBSIZE")).isEqualTo("100");
  }

  @Test
  void clientsAreToldToWaitWhileTheFileLoads() {
    node.run("SET k v");
    node.run("SAVE");
    node.crash();
    node.disk().setDelay(50);

    node.launch();

    SimClient client = app.connect(node);
    assertThat(client.call("GET k")).startsWith("-LOADING");
    sim.runUntil("it has loaded", node::isServing);
    assertThat(client.call("GET k")).isEqualTo("v");
  }

  @Test
  void aFileDamagedAnywhereStopsTheStartAndIsLeftAlone() {
    node.run("SET k v EX 100");
    node.run("SAVE");
    node.crash();
    byte[] whole = node.disk().read(FILE).orElseThrow();

    for (int at = 0; at < whole.length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= 0x40;
      assertRefused(flipped);
      assertRefused(Arrays.copyOf(whole, at));
    }
  }

  private void assertRefused(byte[] content) {
    node.disk().write(FILE, content);
    Moment refusal = node.whenLogs("cannot load ./dump.rdb: ");

    node.launch();
    refusal.await();

    assertThat(node.isUp()).isFalse();
    assertThat(node.disk().read(FILE).orElseThrow()).isEqualTo(content);
  }
}
