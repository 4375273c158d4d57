package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import io.baton.simulator.Wiring;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** FAILOVER and SIGTERM on a standalone primary, and what may go wrong around them. */
class SwitchoverTest extends GroupScenario {
  @Test
  void theOthersFollowTheTargetByPartialResyncThereAndBack() {
    primary.run("INCR counter");

    switchOver(primary, replica);
    replica.run("INCR counter");
    switchOver(replica, sibling);
    switchOver(sibling, primary);

    assertThat(primary.call("INCR counter")).isEqualTo("3");
    assertThat(nodes).map(node -> node.info("sync_full")).containsExactly("2", "0", "0");
  }

  @Test
  void aPollThatStraddlesASwitchoverPromotesNobody() {
    switchOver(primary, sibling);
    switchOver(sibling, replica);
    switchOver(replica, primary);
    sim.runFor(2000);
    sibling.blockTo(replica);
    beginSwitch(primary, replica, "");
    sim.pollUntil("the lead has left", () -> primary.isInStepWith(replica));
    // The sibling has asked both by now, and has not yet tried to reconnect.
    sim.runFor(60);
    beginSwitch(replica, primary, "");
    sim.pollUntil("the lead is back", () -> replica.isInStepWith(primary));
    replica.blockTo(primary);
    primary.blockTo(replica);
    primary.run("INCR counter");
    sim.pollUntil("the sibling is ahead", () -> sibling.isInStepWith(primary));

    sibling.unblockTo(replica);
    sim.runFor(1000);

    assertThat(nodes).map(node -> node.info("role")).containsExactly("master", "slave", "slave");
  }

  @Test
  void whileBothAreReplicasRequestsAreHeldAndNotBounced() {
    SimClient client = connect(primary);
    Moment asked = primary.at(NodePoint.ASKING_TO_TAKE_OVER).then(() -> primary.blockTo(replica));
    beginSwitch(primary, replica, "");
    asked.await();

    Answer read = client.send("GET counter");
    sim.runFor(500);
    assertThat(List.of(primary, replica)).allMatch(node -> node.info("role").equals("slave"));
    assertThat(read.isDone()).isFalse();
    assertThat(primary.info("master_failover_state")).isEqualTo("failover-in-progress");

    sim.heal();
    assertThat(read.text()).isEqualTo(redirectTo(replica));
    assertThat(replica.info("role")).isEqualTo("master");
  }

  @Test
  void aClientThatReachesTheTargetEarlyIsNotBouncedEither() {
    Moment asked = primary.at(NodePoint.ASKING_TO_TAKE_OVER).then(() -> primary.blockTo(replica));
    beginSwitch(primary, replica, "");
    asked.await();

    assertThat(connect(replica).call("INCR counter")).isEqualTo(redirectTo(primary));
    Answer held = connect(primary).send("INCR counter");
    sim.heal();

    assertThat(held.text()).isEqualTo(redirectTo(replica));
  }

  @Test
  void redirectsWaitForALoadBalancerIfAskedTo() {
    primary.run("CONFIG SET redirect-delay 300");
    SimClient client = connect(primary);
    beginSwitch(primary, replica, "");
    replica.at(NodePoint.TAKING_OVER).await();
    long promoted = sim.clock().millis();

    assertThat(client.call("INCR counter")).isEqualTo(redirectTo(replica));
    assertThat(sim.clock().millis() - promoted).isBetween(300L, 310L);
  }

  @Test
  void withoutATargetTheLowestPriorityAboveZeroIsChosen() {
    replica.run("CONFIG SET replica-priority 0");
    sibling.run("CONFIG SET replica-priority 0");
    sim.runFor(200);
    assertThat(primary.call("FAILOVER")).contains("replica-priority is not 0");

    sibling.run("CONFIG SET replica-priority 10");
    sim.runFor(200);
    primary.run("FAILOVER");

    awaitFollowers(sibling);
  }

  @Test
  void aReplicaThatDoesNotCatchUpHoldsNobodyAndIsNamedAtTheTimeout() {
    replica.pause();
    primary.run("INCR counter");
    beginSwitch(primary, replica, " TIMEOUT 300");

    Answer write = connect(primary).send("INCR counter");
    sim.runFor(5);
    assertThat(write.isDone()).isTrue();
    sim.runFor(300);

    assertThat(primary.info("master_failover_state")).isEqualTo("no-failover");
    assertThat(primary.info("master_failover_error")).contains("no replica caught up");
  }

  @Test
  void aTargetThatStallsInTheHoldIsTriedAgainLater() {
    stopInTheHold("");

    assertThat(connect(primary).call("INCR counter")).isEqualTo("1");
    sim.heal();

    awaitFollowers(replica);
    assertThat(replica.call("GET counter")).isEqualTo("1");
  }

  @Test
  void anAbortLetsTheHeldWritesRun() {
    stopInTheHold("");
    Answer held = connect(primary).send("INCR counter");
    sim.runFor(10);
    assertThat(primary.call("REPLICAOF NO ONE")).contains("while failing over");

    primary.run("FAILOVER ABORT");

    assertThat(held.text()).isEqualTo("1");
    assertThat(primary.call("FAILOVER ABORT")).contains("No failover in progress");
  }

  @Test
  void forceSwitchesAtTheTimeoutAndLosesWhatTheTargetLacks() {
    replica.pause();
    primary.blockTo(replica);
    primary.run("INCR counter");
    beginSwitch(primary, replica, " FORCE TIMEOUT 100");
    primary.at(NodePoint.ASKING_TO_TAKE_OVER).then(() -> primary.cutFrom(replica));
    sim.runFor(200);

    sim.heal();
    replica.resume();

    awaitFollowers(replica);
    assertThat(replica.call("GET counter")).isEqualTo("0");
  }

  @Test
  void aTargetThatWakesAfterThePrimaryHasResumedDoesNotTakeOver() {
    Moment asked = primary.at(NodePoint.ASKING_TO_TAKE_OVER);
    beginSwitch(primary, replica, "");
    asked.await();
    sim.runUntil(
        "the target has the options", () -> replica.call("CLIENT LIST").contains("cmd=replconf"));
    sim.afterMicros(1, replica::pause);
    assertThat(connect(primary).call("INCR counter")).isEqualTo("1");

    replica.resume();

    awaitFollowers(primary);
    assertThat(replica.call("GET counter")).isEqualTo("1");
  }

  @Test
  void aTargetThatWasPromotedUnheardGivesWayToThePrimaryThatResumed() {
    replica.at(NodePoint.TAKING_OVER).then(() -> replica.partitionFrom(primary));
    beginSwitch(primary, replica, "");
    primary.whenLogs("did not say that it took over").await();
    primary.run("INCR counter");

    sim.heal();

    awaitFollowers(primary);
    assertThat(replica.call("GET counter")).isEqualTo("1");
  }

  @Test
  void sigtermHandsOverAndStaysWhileClientsAreRedirected() {
    sibling.run("CONFIG SET replica-priority 200");
    sim.runFor(200);
    SimClient client = connect(primary);

    primary.terminate();
    replica.at(NodePoint.TAKING_OVER).await();
    long promoted = sim.clock().millis();

    while (primary.isUp()) {
      assertThat(client.call("INCR counter")).isEqualTo(redirectTo(replica));
      sim.runFor(300);
    }
    assertThat(sim.clock().millis() - promoted).isBetween(5000L, 30_000L);
    awaitFollowers(replica);
  }

  @Test
  void sigtermWaitsForAReplicaThatIsSecondsBehind() {
    sibling.crash();
    replica.pause();
    primary.run("INCR counter");
    primary.terminate();
    sim.runFor(6000);
    assertThat(connect(primary).call("INCR counter")).isEqualTo("2");

    replica.resume();
    sim.runUntil("the primary has stopped", () -> !primary.isUp());
    assertThat(replica.call("INCR counter")).isEqualTo("3");
  }

  @Test
  void sigtermGivesUpOnAReplicaThatGetsNoFurther() {
    List.of(replica, sibling).forEach(SimNode::pause);
    primary.run("INCR counter");
    primary.terminate();

    primary.whenLogs("No replica takes over").await();
    primary.at(NodePoint.EXITING).await();
    assertThat(primary.isUp()).isFalse();
  }

  @Test
  void writersThatOutrunTheReplicaAreSlowedUntilItHasCaughtUp() {
    sibling.crash();
    replica.setDelay(50); // With a window of 64 KB, it gets less than half of what is written.
    SimClient client = connect(primary);
    String padding = "x".repeat(1000);
    long began = sim.clock().millis();
    int acknowledged = 0;
    while (client.call("SET key", acknowledged + padding).equals("OK")) {
      if (++acknowledged == 3000) {
        primary.run("FAILOVER");
      }
      assertThat(sim.clock().millis() - began).as("the switch is late").isLessThan(20_000);
    }

    assertThat(replica.info("role")).isEqualTo("master");
    assertThat(replica.call("GET key")).isEqualTo((acknowledged - 1) + padding);
  }

  @Test
  void aTargetThatRestartsFromAnOlderFileDoesNotTakeOver() {
    replica.run("SAVE");
    primary.run("INCR counter");
    Moment asked = primary.at(NodePoint.ASKING_TO_TAKE_OVER).then(replica::crash);
    beginSwitch(primary, replica, "");
    asked.await();
    replica.start();

    awaitFollowers(primary);
    assertThat(replica.call("GET counter")).isEqualTo("1");
  }

  @Test
  void aPrimaryThatWasReplacedWhileItWasPausedTakesNoWriteThatWaitedForIt() {
    switchOver(primary, replica);
    SimClient client = connect(replica);
    replica.pause();
    Answer waiting = client.send("INCR counter");
    sim.runFor(6000);
    primary.run("GROUP LEAD");
    replica.resume();

    assertThat(waiting.text()).isEqualTo(redirectTo(primary));
  }

  @Test
  void catchingUpEndsAlthoughTheReplicaIsFarAway() {
    sibling.crash();
    sim.setWiring(new Wiring(150, 1000, 16 << 20));
    replica.setDelay(150);
    SimClient client = connect(primary);
    String value = "x".repeat(20_000);
    primary.terminate();
    long began = sim.clock().millis();
    while (client.call("SET key", value).equals("OK")) {
      assertThat(sim.clock().millis() - began).as("the switch is late").isLessThan(20_000);
      sim.runFor(10);
    }

    assertThat(replica.info("role")).isEqualTo("master");
  }

  @Test
  void aPrimaryThatIsStoppedWhileItAsksItsTargetReturnsAsItsReplica() {
    primary.run("CONFIG SET shutdown-on-sigterm default");
    replica
        .at(NodePoint.TAKING_OVER)
        .then(() -> replica.partitionFrom(primary))
        .then(primary::terminate);
    beginSwitch(primary, replica, "");
    primary.at(NodePoint.EXITING).await();
    replica.run("INCR counter");
    sim.heal();
    primary.start();

    sim.pollUntil("it follows", () -> primary.isInStepWith(replica));
    assertThat(primary.call("GET counter")).isEqualTo("1");
  }

  @Test
  void aTransactionAroundALongScriptRunsWhole() {
    switchOver(primary, replica);
    SimClient client = connect(replica);
    client.call("MULTI");
    client.call("SET first 1");
    client.call("EVAL", ScriptsFollowSlotsTest.spin(1.3), 0);
    client.call("EVAL", "return redis.call('INCR', 'undeclared')", 0);

    assertThat(client.call("EXEC")).isEqualTo("[OK, (nil), 1]");
  }

  @Test
  void aMemberThatRestartsFromAnOldFileYieldsToOneThatMissedOnlyItsLastEpoch() {
    switchOver(primary, replica);
    switchOver(replica, sibling);
    sim.runFor(1000);
    sibling.run("SAVE");
    sibling.run("INCR counter");
    awaitFollowers(sibling);
    List.of(primary, replica).forEach(sibling::partitionFrom);
    sibling.run("GROUP LEAD 4");
    sibling.crash();
    sim.heal();
    sibling.start();

    sim.pollUntil("it has yielded", () -> sibling.info("master_link_status").equals("up"));
    assertThat(nodes).allMatch(node -> node.call("GET counter").equals("1"));
  }

  @Test
  void aFileFromBeforeItsNodeJoinedTheGroupIsDatedByTheOtherMembers() {
    switchOver(primary, replica);
    replica.run("SAVE");
    switchOver(replica, primary);
    primary.run("INCR counter");
    awaitFollowers(primary);
    sibling.run("SAVE");
    switchOver(primary, sibling);
    sim.runFor(1000);

    nodes.forEach(SimNode::crash);
    nodes.forEach(SimNode::start);

    awaitFollowers(awaitLeader());
    assertThat(nodes).allMatch(node -> node.call("GET counter").equals("1"));
  }

  @Test
  void aReplicaThatHasOnlyBegunToFollowTheLastPrimaryYieldsToAMemberWithMoreData() {
    switchOver(primary, sibling);
    switchOver(sibling, replica);
    switchOver(replica, primary);
    sim.runFor(1000);
    primary.blockTo(sibling);
    primary.run("SET large", "x".repeat(500_000));
    primary.run("INCR counter");
    sim.pollUntil("the replica has it", () -> replica.isInStepWith(primary));
    primary.run("SAVE");
    primary.losePower();
    sim.heal();

    replica.run("GROUP LEAD");
    sibling.at(NodePoint.PRIMARY_LINK_UP).then(replica::losePower).await();
    List.of(primary, replica).forEach(SimNode::start);

    awaitFollowers(awaitLeader());
    assertThat(nodes).allMatch(node -> node.call("GET counter").equals("1"));
  }

  @Test
  void nodesThatAreStoppedTogetherDoNotHandOverToEachOther() {
    nodes.forEach(node -> node.configure("save 3600 1").run("CONFIG SET save", "3600 1"));
    primary.run("INCR counter");
    sim.runFor(10);

    nodes.reversed().forEach(SimNode::terminate);
    sim.runUntil("all have stopped", () -> nodes.stream().noneMatch(SimNode::isUp));
    nodes.forEach(SimNode::start);

    awaitFollowers(primary);
    assertThat(primary.call("GET counter")).isEqualTo("1");
  }

  @Test
  void aFormerPrimaryRestartsAsAReplicaWhateverItsDirectivesSay() {
    switchOver(primary, replica);
    replica.run("INCR counter");

    primary.crash();
    primary.start();

    assertThat(connect(primary).call("INCR counter")).isEqualTo(redirectTo(replica));
  }

  @Test
  void aPrimaryThatRestartsEmptyYieldsToTheMemberThatHasTheData() {
    switchOver(primary, replica);
    replica.run("INCR counter");
    sim.runFor(10);

    replica.crash();
    replica.start();

    assertThat(connect(replica).call("INCR counter")).isEqualTo(redirectTo(primary));
    assertThat(primary.call("GET counter")).isEqualTo("1");
  }

  @Test
  void aRestartedPrimaryTakesNoWriteWhileAMemberIsSilentUnlessItIsToldTo() {
    switchOver(primary, replica);
    primary.losePower();
    replica.crash();
    replica.start();
    assertThat(connect(replica).call("INCR counter")).startsWith("-MASTERDOWN");

    replica.run("GROUP LEAD");

    assertThat(connect(replica).call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aNodeWhoseRoleIsSetByHandLeavesTheGroupAndUnseatsNobody() {
    switchOver(primary, replica);

    primary.run("REPLICAOF NO ONE");
    sim.runFor(3000);
    primary.crash();
    primary.start();

    assertThat(List.of(primary, replica)).allMatch(node -> node.info("role").equals("master"));
  }

  @ParameterizedTest
  @CsvSource({
    "version=1, version=2, its version is 2",
    "epoch=1, epoch=x, 'epoch'",
    "others=, others=? , HOST:PORT",
    "adopted=no, adopted=maybe, 'adopted'",
    "streams=, streams=:, 'streams'"
  })
  void aDamagedGroupFileStopsStartUpWithItsCause(String part, String damage, String cause) {
    switchOver(primary, replica);
    sim.runFor(100);
    primary.crash();
    String file = new String(primary.disk().read("group-6379.conf").orElseThrow(), UTF_8);
    primary.disk().write("group-6379.conf", file.replace(part, damage).getBytes(UTF_8));
    Moment refusal = primary.whenLogs(cause);

    primary.launch();

    refusal.await();
    assertThat(primary.isUp()).isFalse();
  }

  @Test
  void aGroupFileOfTheFirstReleaseOpens() {
    switchOver(primary, replica);
    sim.runFor(100);
    primary.crash();
    String file = new String(primary.disk().read("group-6379.conf").orElseThrow(), UTF_8);
    primary
        .disk()
        .write("group-6379.conf", file.replaceAll("(adopted|streams)=.*\n", "").getBytes(UTF_8));

    assertThat(connect(primary.start()).call("INCR counter")).isEqualTo(redirectTo(replica));
  }

  @Test
  void aGroupFileFromAnEditorReadsLikeACleanOne() {
    switchOver(primary, replica);
    sim.runFor(100);
    primary.crash();
    String file = new String(primary.disk().read("group-6379.conf").orElseThrow(), UTF_8);
    primary.disk().write("group-6379.conf", file.replace("\n", " \r\n\r\n").getBytes(UTF_8));

    primary.start();

    awaitFollowers(replica);
  }
}
