package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas that have more than their restarted primary, and could not take over from it. */
class LateReplicaTest extends FailoverScenario {
  /** A key of shard b. */
  private static final String OTHER_KEY = "{b}key";

  LateReplicaTest() {
    otherPrimary.run("SET", OTHER_KEY, "saved");
    otherPrimary.run("SAVE");
    otherPrimary.run("SET", OTHER_KEY, "unsaved");
    sim.runFor(100);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aSilentReplicaKeepsItsDataInAFileBeforeItCopiesThePrimary(int restarts) {
    otherReplica.pause();
    for (int i = 0; i < restarts; i++) {
      restartPrimary();
      otherPrimary.run("SET", OTHER_KEY, "new".repeat(1000));
      otherPrimary.run("SAVE");
    }
    otherReplica.resume();

    assertThat(keptAside()).containsExactly("unsaved");
  }

  @Test
  void soDoesOneThatRestartsFromANewerFile() {
    otherReplica.run("SAVE");
    otherReplica.crash();
    restartPrimary();
    otherReplica.start();

    assertThat(keptAside()).containsExactly("unsaved");
  }

  @Test
  void itsOwnFileIsNotReplacedUntilThatOneIsWritten() {
    otherReplica.run("CONFIG SET save", "3600 1");
    otherReplica.run("SAVE");
    byte[] newer = otherReplica.disk().read("dump.rdb").orElseThrow();
    otherReplica.pause();
    restartPrimary();
    otherReplica.disk().setFull(true);
    otherReplica.resume();
    otherReplica.whenLogs("cannot keep the keys").await();
    otherReplica.disk().setFull(false);

    app.connect(otherReplica).send("SAVE");
    sim.runFor(1000);
    assertThat(otherReplica.disk().read("dump.rdb").orElseThrow()).isEqualTo(newer);
    otherReplica.whenLogs("Kept 1 keys").await();
    assertThat(keptAside()).containsExactly("unsaved");
  }

  @Test
  void aSuccessorOfTheRestartedPrimaryProtectsItToo() {
    otherReplica.pause();
    restartPrimary();
    sibling.run("CLUSTER REPLICATE", cluster.id(otherPrimary));
    sim.pollUntil("it is in step", () -> sibling.isInStepWith(otherPrimary));
    sim.runFor(2 * NODE_TIMEOUT_MILLIS);
    otherPrimary.crash();
    awaitPromotion(sibling);

    otherReplica.resume();

    otherReplica.whenLogs("Kept 1 keys").await();
  }

  @Test
  void aReplacedPrimaryDoesNotKeepTheWritesThatItNeverPassedOn() {
    otherPrimary.blockTo(otherReplica);
    otherPrimary.run("SET", OTHER_KEY, "never passed on");
    otherPrimary.pause();
    awaitPromotion(otherReplica);
    sim.heal();
    otherPrimary.cutFrom(otherReplica);
    otherPrimary.resume();
    sim.pollUntil("it is in step", () -> otherPrimary.isInStepWith(otherReplica));
    sim.runFor(100);

    assertThat(otherReplica.info("sync_full")).isEqualTo("1");
    assertThat(otherPrimary.disk().names()).noneMatch(name -> name.contains(".dropped-"));
  }

  @Test
  void oneThatIsOnlyBehindKeepsNothing() {
    otherReplica.run("SAVE");
    otherReplica.crash();
    otherPrimary.run("SET", OTHER_KEY, "later");
    otherPrimary.run("SAVE");
    restartPrimary();
    otherReplica.start();

    assertThat(keptAside()).isEmpty();
    assertThat(otherPrimary.info("sync_full")).isEqualTo("1");
  }

  @Test
  void aValkeyReplicaIsRefusedUntilItIsReset() {
    String nodeId = cluster.id(otherReplica);
    String id = otherReplica.info("master_replid");
    String offset = otherReplica.info("master_repl_offset");
    otherReplica.crash();
    restartPrimary();
    SimClient valkey = app.connect(otherPrimary);
    valkey.call("REPLCONF capa eof version 9.1.0 set-cluster-node-id", nodeId);

    for (int i = 0; i < 2; i++) {
      assertThat(valkey.call("PSYNC", id, offset)).contains("NOMASTERLINK", "lost in a restart");
    }
    otherPrimary.run("CONFIG SET repl-diskless-sync-delay 5");
    valkey.send("PSYNC", "f".repeat(40), offset);
    sim.pollUntil("it is admitted", () -> otherPrimary.info("sync_full").equals("1"));
  }

  private void restartPrimary() {
    otherPrimary.crash();
    Moment resumed = otherPrimary.at(FailoverPoint.RESUMED_AFTER_RESTART);
    otherPrimary.launch();
    resumed.await();
    sim.pollUntil("it serves", () -> !otherPrimary.call("GET", OTHER_KEY).startsWith("-"));
  }

  /** The key's value in each file that the replica has kept, once it is in step. */
  private List<String> keptAside() {
    sim.pollUntil("the replica is in step", () -> otherReplica.isInStepWith(otherPrimary));
    sim.runFor(100);
    return otherReplica.disk().names().stream()
        .filter(name -> name.startsWith("dump.rdb.dropped-"))
        .map(
            name -> {
              SimNode reader = sim.node("reader");
              reader.disk().write("dump.rdb", otherReplica.disk().read(name).orElseThrow());
              return reader.start().call("GET", OTHER_KEY);
            })
        .toList();
  }
}
