package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyncModeTest extends Scenario {
  private static final String KEY = SyncShard.KEY;
  private static final String QUIET_KEY = "{06S}quiet";

  @Test
  void onlyRepliesThatCouldTellOfAWriteWaitForIt() {
    var shard = new SyncShard(sim, 1, "notify-keyspace-events E$");
    shard.primary.run("SET", QUIET_KEY, "v");
    SimClient subscriber = app.connect(shard.primary);
    subscriber.call("SUBSCRIBE __keyevent@0__:incrby");
    List<String> events = subscriber.listen();
    SimClient watcher = app.connect(shard.primary);
    watcher.call("WATCH", KEY);
    watcher.call("MULTI");

    Answer write = shard.sendUnreplicated();
    List<Answer> telling =
        List.of(
            app.connect(shard.primary).send("GET", KEY),
            app.connect(shard.primary).send("SETNX", KEY, 0),
            app.connect(shard.primary).send("SCAN 0"),
            app.connect(shard.primary).send("EVAL_RO", "return redis.call('GET', KEYS[1])", 1, KEY),
            watcher.send("EXEC"));
    assertThat(app.connect(shard.primary).call("GET", QUIET_KEY)).isEqualTo("v");
    assertThat(app.connect(shard.primary).call("PING")).isEqualTo("PONG");
    assertThat(telling).noneMatch(Answer::isDone);
    assertThat(events).isEmpty();

    sim.heal();
    assertThat(write.text()).isEqualTo("2");
    assertThat(telling.getFirst().text()).isEqualTo("2");
    sim.runUntil(
        "all are told", () -> telling.stream().allMatch(Answer::isDone) && !events.isEmpty());
  }

  @Test
  void aPrimaryThatRestartsInASwitchoverLeadsOnIfItsSuccessorIsGone() {
    var shard =
        new SyncShard(sim, 1, "appendonly yes", "appendfsync always", "cluster-node-timeout 500");
    Moment promoted =
        shard.replica.at(FailoverPoint.PROMOTED).then(() -> shard.isolate(shard.replica));
    shard.replica.run("CLUSTER FAILOVER");
    promoted.await();
    shard.primary.crash();
    shard.primary.start();
    shard.awaitInSync(shard.primary, 0);
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo("2");

    sim.runFor(12_000);
    sim.heal();
    shard.awaitInSync(shard.primary, 1);
    shard.replica.run("CLUSTER FAILOVER");
    shard.awaitInSync(shard.replica, 1);
    assertThat(shard.send(shard.replica, "INCR").text()).isEqualTo("3");
  }

  @Test
  void aMissThroughExpiryWaitsForTheDelete() {
    var shard = new SyncShard(sim, 1);
    shard.primary.run("SET", QUIET_KEY, "v", "PX", 5);
    shard.primary.blockTo(shard.replica);
    sim.runFor(6);
    Answer miss = app.connect(shard.primary).send("GET", QUIET_KEY);
    sim.runFor(100);
    assertThat(miss.isDone()).isFalse();
    sim.heal();
    assertThat(miss.text()).isEqualTo(Answer.NIL);
  }

  @Test
  void aMessageOnTheBusFollowsTheWriteBeforeIt() {
    var shard = new SyncShard(sim, 1);
    SimClient subscriber = app.connect(shard.other);
    subscriber.call("SUBSCRIBE done");
    List<String> messages = subscriber.listen();
    shard.sendUnreplicated();
    app.connect(shard.primary).send("PUBLISH done yes");
    sim.runFor(100);
    assertThat(messages).isEmpty();
    sim.heal();
    sim.runUntil("the message comes", () -> !messages.isEmpty());
  }

  @Test
  void aPipelineRunsOnWhileItsRepliesWait() {
    var shard = new SyncShard(sim, 1);
    shard.primary.blockTo(shard.replica);
    SimClient client = app.connect(shard.primary);
    long before = shard.primary.latestNode().dataset().propagation().count();
    List<Answer> answers = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      answers.add(client.send("INCR", KEY));
      sim.runFor(1);
    }
    sim.runFor(10);
    assertThat(shard.primary.latestNode().dataset().propagation().count() - before).isEqualTo(100);
    assertThat(answers).noneMatch(Answer::isDone);
    sim.heal();
    assertThat(answers.getLast().text()).isEqualTo("101");
  }

  @Test
  void aSilentReplicaIsPutOutAfterASecondAndComesBackByItself() {
    var shard = new SyncShard(sim, 1);
    shard.replica.pause();
    long began = sim.clock().millis();
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo("2");
    assertThat(sim.clock().millis() - began).isBetween(900L, 1200L);
    assertThat(shard.primary.info("sync_state")).isEqualTo("alone");
    assertThat(shard.primary.info("slave0")).endsWith("in_sync=0");

    shard.replica.resume();
    shard.awaitInSync(shard.primary, 1);
    assertThat(shard.primary.info("slave0")).endsWith("in_sync=1");
  }

  @Test
  void aReplicaThatStopsHoldsUpNoWrite() {
    var shard = new SyncShard(sim, 1);
    shard.replica.terminate();
    sim.runUntil("it has stopped", () -> !shard.replica.isUp());
    long began = sim.clock().millis();
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo("2");
    assertThat(sim.clock().millis() - began).isLessThan(50);
  }

  @Test
  void aReplicaWhoseLinkBreaksJustBeforeACrashStillTakesOver() {
    var shard = new SyncShard(sim, 1);
    shard.primary.run("CLIENT KILL TYPE replica");
    shard.sendUnreplicated();
    sim.runFor(100);
    shard.primary.crash();
    assertThat(shard.settle()).hasValue(1);
  }

  @Test
  void withTooFewInSyncReplicasAWaitingWriterIsClosedAndALaterOneRefused() {
    var shard = new SyncShard(sim, 1, "min-replicas-to-write 1");
    shard.replica.pause();
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo(Answer.CLOSED);
    assertThat(shard.send(shard.primary, "INCR").text()).startsWith("-NOREPLICAS");
    assertThat(shard.send(shard.primary, "GET").text()).isEqualTo("2");

    shard.replica.resume();
    shard.awaitInSync(shard.primary, 1);
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo("3");
  }

  @Test
  void aPrimaryThatCannotReachAnybodyClosesItsWriterAndRefusesTheRest() {
    var shard = new SyncShard(sim, 1);
    shard.isolate(shard.primary);
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo(Answer.CLOSED);
    assertThat(shard.send(shard.primary, "GET").text()).startsWith("-CLUSTERDOWN");
    assertThat(shard.primary.call("DBSIZE")).startsWith("-CLUSTERDOWN");
    assertThat(shard.primary.info("sync_error")).contains("out of touch");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aKilledPrimaryIsReplacedWithinASecondOnDefaultTimeouts(int replicas) {
    var shard = new SyncShard(sim, replicas);
    shard.primary.crash();
    long began = sim.clock().millis();
    SimNode successor = shard.awaitSuccessor();
    assertThat(shard.send(successor, "INCR").text()).isEqualTo("2");
    assertThat(sim.clock().millis() - began).isLessThan(700);

    shard.primary.start();
    shard.awaitInSync(successor, replicas);
  }

  @Test
  void aPlannedFailoverAnswersEveryWriteAndKeepsTheMode() {
    var shard = new SyncShard(sim, 2);
    shard.replicas.getLast().setDelay(30);
    shard.replica.run("CLUSTER FAILOVER");
    List<Answer> answers = new ArrayList<>();
    while (!shard.primary.latestNode().replication().isReplica()) {
      answers.add(shard.send(shard.primary, "INCR"));
      sim.runFor(1);
    }
    assertThat(answers).extracting(Answer::text).allMatch(text -> text.matches("\\d+|-MOVED .*"));
    shard.awaitInSync(shard.replica, 2);
    assertThat(shard.goesBack()).isFalse();
  }

  @Test
  void theModeIsSwitchedOnThePrimaryAndTheReplicasFollow() {
    var shard = new SyncShard(sim, 1);
    assertThat(shard.replica.call("CONFIG GET replication-mode"))
        .contains("sync")
        .doesNotContain("async");
    assertThat(shard.replica.call("CONFIG SET replication-mode async"))
        .contains("send this to its primary");

    shard.primary.run("CONFIG SET replication-mode async");
    sim.pollUntil("it is off", () -> shard.replica.info("replication_mode").equals("async"));
    assertThat(shard.replica.call("CONFIG GET replication-mode")).contains("async");
    assertThat(shard.sendUnreplicated().isDone()).isTrue();
    sim.heal();

    shard.turnOn(shard.primary);
    shard.awaitInSync(shard.primary, 1);
    assertThat(shard.sendUnreplicated().isDone()).isFalse();
  }

  @Test
  void theTargetOfAMoveBecomesSynchronousToo() {
    var shard = new SyncShard(sim, 1);
    shard.cluster.migrate(shard.primary, MoveScenario.SLOT, shard.other);
    sim.pollUntil("the move is over", () -> !shard.cluster.hasOpenJob());
    assertThat(shard.other.info("sync_state")).isEqualTo("alone");
    assertThat(shard.send(shard.other, "INCR").text()).isEqualTo("2");
  }

  @Test
  void withAppendfsyncAlwaysNothingIsLostWithThePowerOfEveryNode() {
    var shard = new SyncShard(sim, 1, "appendonly yes", "appendfsync always");
    shard.send(shard.primary, "INCR").success();
    shard.cluster.nodes().forEach(SimNode::losePower);
    assertThat(shard.settle()).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"save 3600 1", "appendonly yes"})
  void aShardThatWasStoppedInOrderComesBackByItselfButOnlyOnce(String persistence) {
    var shard = new SyncShard(sim, 1, persistence);
    List<SimNode> both = List.of(shard.primary, shard.replica);
    both.forEach(node -> app.connect(node).send("SHUTDOWN"));
    sim.runUntil("both have stopped", () -> both.stream().noneMatch(SimNode::isUp));
    assertThat(shard.settle()).hasValue(1);

    both.forEach(SimNode::losePower);
    assertThat(shard.settle()).isEmpty();
  }

  @Test
  void forceBringsBackAShardWithNoMemberLeft() {
    var shard = new SyncShard(sim, 1);
    shard.primary.crash();
    shard.replica.crash();
    assertThat(shard.settle()).isEmpty();
    assertThat(shard.primary.info("sync_state")).isEqualTo("out_of_sync");

    shard.primary.run("CLUSTER FAILOVER FORCE");
    shard.awaitInSync(shard.primary, 1);
    assertThat(shard.send(shard.primary, "INCR").text()).isEqualTo("1");
  }

  @Test
  void aClusterThatIsConfiguredSoIsSynchronousFromItsFirstWrite() {
    String[] settings = {"replication-mode sync", "repl-diskless-sync-delay 0"};
    var cluster = new SimCluster(sim, List.of(SimCluster.Shard.of(sim, "a", 1, settings)));
    SimNode primary = cluster.primaries().getFirst();
    assertThat(primary.call("SET k v")).isEqualTo("OK");
    sim.pollUntil("the replica is in sync", () -> primary.info("sync_state").equals("in_sync"));
  }

  @Test
  void aPairWithoutAControllerRefusesTheMode() {
    assertThat(sim.node("plain").start().call("CONFIG SET replication-mode sync"))
        .startsWith("-ERR")
        .contains("baton cluster adopt");

    SimNode configured = sim.node("configured", "replication-mode sync").start();
    assertThat(configured.call("SET k v"))
        .startsWith("-MASTERDOWN")
        .contains("baton cluster adopt");
    assertThat(configured.info("sync_state")).isEqualTo("refused");
    configured.run("CONFIG SET replication-mode async");
    assertThat(configured.call("SET k v")).isEqualTo("OK");
  }

  @Test
  void aDamagedSyncFileStopsStartUpAndOneWithOtherLineEndsDoesNot() {
    var shard = new SyncShard(sim, 1);
    String name = "sync-" + SimNode.PORT + ".conf";
    shard.replica.crash();
    String text = new String(shard.replica.disk().read(name).orElseThrow(), UTF_8);

    shard.replica.disk().write(name, text.replace("sync=yes", "sync=").getBytes(UTF_8));
    Moment refusal = shard.replica.whenLogs("its line 'sync' is missing or damaged");
    shard.replica.launch();
    refusal.await();

    shard.replica.disk().write(name, text.replace("\n", "\r\n\r\n").getBytes(UTF_8));
    assertThat(shard.replica.start().info("replication_mode")).isEqualTo("sync");
  }

  @Test
  void aKeyThatHasMovedIsAskedForElsewhereOnlyOnceItsDeleteIsCommitted() {
    var shard = new SyncShard(sim, 1);
    int slot = MoveScenario.SLOT.next(0);
    shard.other.run("CLUSTER SETSLOT", slot, "IMPORTING", shard.cluster.id(shard.primary));
    shard.primary.run("CLUSTER SETSLOT", slot, "MIGRATING", shard.cluster.id(shard.other));
    shard.awaitInSync(shard.other, 0);
    shard.primary.blockTo(shard.replica);
    app.connect(shard.primary).send("MIGRATE", shard.other.address(), SimNode.PORT, KEY, 0, 1000);
    sim.runFor(50);
    List<Answer> telling =
        List.of(
            shard.send(shard.primary, "INCR"),
            app.connect(shard.primary).send("CLUSTER COUNTKEYSINSLOT", slot));
    sim.runFor(50);
    assertThat(telling).noneMatch(Answer::isDone);
    sim.heal();
    assertThat(telling.getFirst().text()).startsWith("-ASK");
  }

  @Test
  void aPrimaryThatStoodStillAnswersWhatItHeld() {
    var shard = new SyncShard(sim, 1);
    Answer write = shard.sendUnreplicated();
    shard.primary.pause();
    sim.runFor(5000);
    shard.primary.resume();
    sim.runFor(60);
    sim.heal();
    assertThat(write.text()).isEqualTo("2");
  }

  @Test
  void aPipelineOfLargeRepliesIsPausedWhileTheyAreHeld() {
    var shard = new SyncShard(sim, 1);
    shard.primary.run("SETRANGE", KEY, 1 << 20, "x");
    shard.primary.blockTo(shard.replica);
    SimClient client = app.connect(shard.primary);
    client.queue("APPEND", KEY, "y");
    List<Answer> reads = Stream.generate(() -> client.queue("GET", KEY)).limit(40).toList();
    client.flush();
    sim.runFor(100);
    assertThat(shard.primary.latestNode().connections().all())
        .allMatch(each -> each.output().unsentBytes() < 20 << 20);
    sim.heal();
    assertThat(reads.getLast().text()).endsWith("xy");
  }

  @Test
  void aClientThatStopsSendingGetsTheReplyThatIsHeld() {
    var shard = new SyncShard(sim, 1);
    shard.replica.setDelay(20);
    SimClient client = app.connect(shard.primary);
    Answer write = client.send("INCR", KEY);
    client.endOutput();
    assertThat(write.text()).isEqualTo("2");
    sim.runUntil("it is closed", () -> !client.isOpen());
  }

  @Test
  void aReplicaThatJoinsAnotherShardLeavesTheModeBehind() {
    var shard = new SyncShard(sim, 1);
    shard.replica.run("CLUSTER REPLICATE", shard.cluster.id(shard.other));
    sim.runFor(500);
    assertThat(shard.replica.call("CONFIG GET replication-mode")).contains("async");
  }
}
