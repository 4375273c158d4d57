package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import org.junit.jupiter.api.Test;

class ReplicationTest extends Scenario {
  private static final String[] SETTINGS = {"repl-diskless-sync-delay 0", "repl-backlog-size 64kb"};

  private final SimNode primary = sim.node("primary", SETTINGS).start();

  @Test
  void aFullSyncCarriesTheDataAndWhatIsWrittenMeanwhile() {
    fill(primary, "key", 200, 10_000);
    primary.run("SET brief v EX 100");
    SimNode replica = startReplica("replica", primary);

    while (!replica.isInStepWith(primary)) {
      primary.run("APPEND key199 +");
      sim.runFor(5);
    }

    assertThat(replica.call("DBSIZE")).isEqualTo("201");
    assertThat(replica.call("GET key199")).endsWith("++").isEqualTo(primary.call("GET key199"));
    assertThat(replica.call("PEXPIRETIME brief")).isEqualTo(primary.call("PEXPIRETIME brief"));
    assertSyncs(primary, 1, 0);
  }

  @Test
  void aCutLinkContinuesWhereItBroke() {
    SimNode replica = replicaOf(primary, "replica");
    primary.run("INCR n");
    replica.cutFrom(primary);
    primary.run("INCR n");

    awaitInStep(replica, primary);

    assertThat(replica.call("GET n")).isEqualTo("2");
    assertSyncs(primary, 1, 1);
  }

  @Test
  void aReplicaThatMissedMoreThanTheBacklogSyncsInFull() {
    SimNode replica = replicaOf(primary, "replica");
    replica.pause();
    primary.cutFrom(replica);
    sim.runFor(10);
    fill(primary, "key", 200, 1000);
    replica.resume();

    awaitInStep(replica, primary);

    assertThat(replica.call("DBSIZE")).isEqualTo("200");
    assertSyncs(primary, 2, 0);
  }

  @Test
  void aReplicaThatFallsTooFarBehindIsDroppedAndRecovers() {
    primary.run("CONFIG SET client-output-buffer-limit", "replica 128kb 0 0");
    SimNode replica = replicaOf(primary, "replica");
    replica.pause();

    fill(primary, "key", 100, 10_000);
    assertThat(primary.info("connected_slaves")).isEqualTo("0");

    replica.resume();
    awaitInStep(replica, primary);
    assertThat(replica.call("DBSIZE")).isEqualTo("100");
  }

  @Test
  void aReplicaFeedsAnother() {
    SimNode middle = replicaOf(primary, "middle");
    SimNode last = replicaOf(middle, "last");

    primary.run("SELECT 3");
    primary.run("SET k v");
    awaitInStep(last, primary);

    last.run("SELECT 3");
    assertThat(last.call("GET k")).isEqualTo("v");
    assertThat(last.call("SET k w")).startsWith("-READONLY");
  }

  @Test
  void afterAPromotionTheOthersContinueWithoutAFullSync() {
    SimNode successor = replicaOf(primary, "successor");
    SimNode sibling = replicaOf(primary, "sibling");
    primary.run("INCR n");
    awaitInStep(successor, primary);

    successor.run("REPLICAOF NO ONE");
    successor.run("INCR n");
    follow(primary, successor);
    follow(sibling, successor);

    assertThat(primary.call("GET n")).isEqualTo("2");
    assertThat(sibling.call("GET n")).isEqualTo("2");
    assertSyncs(successor, 0, 2);
  }

  @Test
  void aFormerPrimaryThatWentFurtherLosesItsExtraWrites() {
    SimNode successor = replicaOf(primary, "successor");
    successor.run("REPLICAOF NO ONE");
    successor.run("SET k successor");
    primary.run("SET k gone");

    follow(primary, successor);

    assertThat(primary.call("GET k")).isEqualTo("successor");
    assertSyncs(successor, 1, 0);
  }

  @Test
  void aRestartedReplicaContinuesFromItsFile() {
    SimNode replica = replicaOf(primary, "replica");
    primary.run("INCR n");
    awaitInStep(replica, primary);
    replica.run("SAVE");
    primary.run("INCR n");

    replica.crash();
    awaitInStep(replica.start(), primary);

    assertThat(replica.call("GET n")).isEqualTo("2");
    assertSyncs(primary, 1, 1);
  }

  @Test
  void aPrimaryThatWasShutDownLetsItsReplicaContinue() {
    SimNode replica = replicaOf(primary, "replica");
    primary.run("INCR n");

    assertThat(app.connect(primary).call("SHUTDOWN")).isEqualTo(Answer.CLOSED);
    primary.start().run("INCR n");
    awaitInStep(replica, primary);

    assertThat(replica.call("GET n")).isEqualTo("2");
    assertSyncs(primary, 0, 1);
  }

  @Test
  void aCrashedPrimaryTakesItsDataBackFromAReplicaThatIsAhead() {
    SimNode replica = replicaOf(primary, "replica");
    primary.run("SET k saved");
    primary.run("SAVE");
    primary.run("SET k unsaved");
    awaitInStep(replica, primary);
    sim.runFor(100);

    primary.losePower();
    fill(primary.start(), "key", 10, 10);
    awaitInStep(replica, primary);

    assertThat(primary.call("GET k")).isEqualTo("unsaved").isEqualTo(replica.call("GET k"));
  }

  @Test
  void waitCountsTheReplicasThatHaveTheClientsWrites() {
    SimNode quick = replicaOf(primary, "quick");
    SimNode slow = replicaOf(primary, "slow");
    SimClient client = app.connect(primary);
    slow.pause();

    assertThat(client.call("SET k v")).isEqualTo("OK");
    assertThat(client.call("WAIT 2 100")).isEqualTo("1");
    assertThat(quick.call("GET k")).isEqualTo("v");

    Answer both = client.send("WAIT 2 0");
    sim.runFor(1000);
    assertThat(both.isDone()).isFalse();
    slow.resume();
    assertThat(both.text()).isEqualTo("2");
  }

  @Test
  void aShutdownWaitsForALaggingReplica() {
    SimNode replica = replicaOf(primary, "replica");
    primary.blockTo(replica);
    primary.run("SET k v");

    Answer shutdown = app.connect(primary).send("SHUTDOWN NOSAVE");
    sim.runFor(1000);
    assertThat(primary.isUp()).isTrue();
    sim.heal();

    assertThat(shutdown.text()).isEqualTo(Answer.CLOSED);
    assertThat(replica.call("GET k")).isEqualTo("v");
  }

  @Test
  void aReplicaHidesAnExpiredKeyButLeavesDeletingItToThePrimary() {
    SimNode replica = replicaOf(primary, "replica");
    primary.run("SET k v PX 100");
    awaitInStep(replica, primary);
    primary.pause();

    sim.runFor(500);
    assertThat(replica.call("GET k")).isEqualTo(Answer.NIL);
    assertThat(replica.call("DBSIZE")).isEqualTo("1");

    primary.resume();
    sim.pollUntil("the delete arrives", () -> replica.call("DBSIZE").equals("0"));
  }

  private SimNode startReplica(String name, SimNode of) {
    return sim.node(name, SETTINGS).configure(replicaOfLine(of)).start();
  }

  private SimNode replicaOf(SimNode of, String name) {
    SimNode replica = startReplica(name, of);
    awaitInStep(replica, of);
    return replica;
  }

  private void follow(SimNode replica, SimNode of) {
    replica.run(replicaOfLine(of));
    awaitInStep(replica, of);
  }

  private static String replicaOfLine(SimNode of) {
    return "replicaof " + of.endpoint().host() + " " + of.endpoint().port();
  }

  private void awaitInStep(SimNode replica, SimNode of) {
    sim.pollUntil(replica + " is in step", () -> replica.isInStepWith(of));
  }

  private static void assertSyncs(SimNode node, int full, int partial) {
    assertThat(node.info("sync_full")).as("full syncs").asInt().isEqualTo(full);
    assertThat(node.info("sync_partial_ok")).as("partial syncs").asInt().isEqualTo(partial);
  }

  @Test
  void randomKeyFindsTheOneLiveKeyAmongManyThatAReplicaMayNotDelete() {
    SimNode alone = sim.node("alone", "replicaof 10.9.9.9 6379", "replica-read-only no").start();
    alone.run("EVAL", "for i = 1, 20000 do redis.call('SET', i, 'v', 'PX', 1) end", 0);
    alone.run("SET live v");
    sim.runFor(10);

    for (int i = 0; i < 5; i++) {
      assertThat(alone.call("RANDOMKEY")).isEqualTo("live");
    }
    assertThat(alone.call("DBSIZE")).isEqualTo("20001");
  }
}
