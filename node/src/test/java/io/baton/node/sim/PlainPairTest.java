package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary and a replica that have never switched, so that nothing elects another primary. */
class PlainPairTest extends Scenario {
  private final SimNode primary =
      sim.node("primary", "save ''", "repl-diskless-sync-delay 0").start();
  private final SimNode replica =
      sim.node("replica", "save ''", "replicaof " + primary.address() + " 6379").start();

  PlainPairTest() {
    write("first");
  }

  @Test
  void afterSigtermAndARestartThePrimaryIsStillThePrimary() {
    primary.terminate();
    sim.runUntil("the primary has stopped", () -> !primary.isUp());
    assertThat(replica.info("role")).isEqualTo("slave");

    assertThat(primary.start().call("APPEND key +")).isEqualTo("6");
    assertBothHave("first+");
  }

  @Test
  void sigtermHandsOverIfTheSettingSaysSo() {
    primary.run("CONFIG SET shutdown-on-sigterm failover");
    primary.terminate();
    sim.runUntil("the primary has stopped", () -> !primary.isUp());

    assertThat(replica.call("APPEND key +")).isEqualTo("6");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKilledPrimaryTakesItsDataBackEveryTime(boolean saved) {
    if (saved) {
      primary.run("SAVE");
    }
    for (String value : new String[] {"second", "third"}) {
      write(value);
      primary.crash();
      assertThat(primary.start().call("GET key")).isEqualTo(value);
      assertBothHave(value);
    }
    assertThat(primary.info("sync_full")).isEqualTo("0");
  }

  @Test
  void aDataFileThatAnOperatorHasPutInPlaceWins() {
    primary.run("SAVE");
    byte[] backup = primary.disk().read("dump.rdb").orElseThrow();
    write("second");
    primary.run("SAVE");
    write("third");
    primary.crash();
    primary.disk().write("dump.rdb", backup);

    primary.start();
    assertBothHave("first");
  }

  @Test
  void aReplicaThatNowFollowsAnotherPrimaryIsLeftAlone() {
    SimNode other = sim.node("other", "save ''", "repl-diskless-sync-delay 0").start();
    primary.crash();
    replica.run("REPLICAOF", other.address(), 6379);
    sim.pollUntil("the replica has moved", () -> replica.isInStepWith(other));
    fill(other, "foreign", 10, 100);
    sim.runFor(100);

    assertThat(primary.start().call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void aReplicaThatRestartsEmptyDuringTheCopyTakesNothingFromThePrimary() {
    primary.run("SAVE");
    write("second");
    primary.crash();
    primary.at(NodePoint.TAKING_DATA_BACK).then(() -> sim.afterMicros(1, this::restartReplica));

    primary.start();
    assertBothHave("first");
  }

  @Test
  void aReplicaThatIsSilentForAMomentIsWaitedFor() {
    replica.pause();
    primary.crash();
    sim.afterMicros(2_500_000, replica::resume);

    assertThat(primary.start().call("GET key")).isEqualTo("first");
  }

  @Test
  void aReplicaThatAnswersTooLateKeepsItsDataUntilAnOperatorDecides() {
    primary.run("SAVE");
    fill(primary, "unsaved", 10, 100);
    write("second");
    replica.pause();
    primary.crash();
    primary.start().run("SET key third");
    primary.run("SAVE");
    replica.resume();
    sim.runFor(3000);
    assertThat(replica.info("master_link_error")).contains("lost in a restart");

    // Its offset is the higher, but in a stream that the primary has left.
    primary.crash();
    assertThat(primary.start().call("GET key")).isEqualTo("third");
    sim.runFor(3000);
    assertThat(replica.call("GET key")).isEqualTo("second");

    replica.run("REPLICAOF NO ONE");
    replica.run("REPLICAOF", primary.address(), 6379);
    assertBothHave("third");
  }

  @Test
  void soDoesOneThatWasAwayForSoLongThatItIsNoLongerAsked() {
    replica.partitionFrom(primary);
    sim.runFor(130_000);
    primary.crash();
    primary.start();
    sim.heal();

    sim.pollUntil(
        "it is refused", () -> replica.call("INFO replication").contains("lost in a restart"));
    assertThat(replica.call("GET key")).isEqualTo("first");
  }

  @Test
  void aValkeyReplicaWithWritesThatThePrimaryLostIsRefusedUntilItIsReset() {
    SimNode alone = sim.node("alone", "save ''").start();
    String id = alone.info("master_replid");
    psync(alone, "?", -1);
    sim.runFor(10);
    alone.run("SET key only-on-the-replica");
    sim.runFor(100);
    String offset = alone.info("master_repl_offset");
    alone.crash();
    alone.start();

    assertThat(psync(alone, id, offset).text()).contains("NOMASTERLINK", "lost in a restart");
    psync(alone, "f".repeat(40), offset);
    sim.pollUntil("it is admitted", () -> alone.info("sync_full").equals("1"));
  }

  @Test
  void aCopyOfTheLatestDataFileThatIsPutBackWins() {
    primary.run("SAVE");
    byte[] backup = primary.disk().read("dump.rdb").orElseThrow();
    write("mistake");
    primary.crash();
    primary.disk().write("dump.rdb", backup);

    primary.start();
    assertBothHave("first");
  }

  @Test
  void shutdownNosaveGoesBackToTheDataFile() {
    primary.run("SAVE");
    write("mistake");
    app.connect(primary).call("SHUTDOWN NOSAVE");

    primary.start();
    assertBothHave("first");
  }

  @Test
  void aDamagedPairFileStopsStartUpWithItsCause() {
    primary.crash();
    primary.disk().write("pair-6379.conf", "version=1\nreplicas=?\n".getBytes(UTF_8));
    Moment refusal = primary.whenLogs("pair-6379.conf: '?' is not HOST:PORT");
    primary.launch();

    refusal.await();
    assertThat(primary.isUp()).isFalse();
  }

  private Answer psync(SimNode node, String id, Object offset) {
    SimClient valkey = app.connect(node);
    valkey.call("REPLCONF capa eof version 9.1.0");
    return valkey.send("PSYNC", id, offset);
  }

  private void restartReplica() {
    replica.crash();
    replica.launch();
  }

  private void write(String value) {
    primary.run("SET key", value);
    assertBothHave(value);
    sim.runFor(100); // By then the primary has noted its replica.
  }

  private void assertBothHave(String value) {
    sim.pollUntil("the replica is in step", () -> replica.isInStepWith(primary));
    assertThat(primary.call("GET key")).isEqualTo(value).isEqualTo(replica.call("GET key"));
  }
}
