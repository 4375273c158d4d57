package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.SlotSet;
import java.io.Writer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What happens to the data, and to those who use it, while slots are copied. */
class CopyingSlotsTest extends MoveScenario {
  @Test
  void aBigStringThatIsWrittenWhileItMovesArrivesWholeAndNoWriterWaits() {
    source.run("SET", KEY, "0123456789".repeat(300_000));
    source.run("CONFIG SET slot-migration-max-bandwidth 10mb");
    startMove();
    awaitState("copying");

    String expected = "";
    for (int i = 0; job().state().equals("copying"); i++) {
      long before = sim.clock().nanos();
      source.run("SETRANGE", KEY, sim.random().nextInt(3_000_000), "changed" + i);
      source.run("APPEND", KEY, "+");
      assertThat(sim.clock().nanos()).isEqualTo(before);
      expected = source.call("GET", KEY);
      sim.runFor(20);
    }

    awaitSuccess();
    targetReplica.run("READONLY");
    assertThat(expected).endsWith("+++++");
    assertThat(target.call("GET", KEY).equals(expected)).isTrue();
    assertThat(targetReplica.call("GET", KEY).equals(expected)).isTrue();
  }

  @Test
  void writersThatOutrunTheTargetArePacedUntilTheMoveSucceeds() {
    source.run("CONFIG SET slot-migration-buffer-limit 8mb");
    var hammer = new Writer("SET " + MOVING + "bulk " + "x".repeat(8000), 16);
    var counter = new Writer("INCR " + KEY, 1);
    sim.runFor(5);

    startMove();
    while (job().isOpen()) {
      runAtHalfSpeed(targetReplica);
    }
    hammer.finish();
    counter.finish();

    awaitSuccess();
    assertThat(target.run("GET", KEY).asLong()).isEqualTo(counter.acknowledged);
  }

  @Test
  void writesThatAStoppedTargetCannotTakeEndTheJobAtTheBufferLimit() {
    source.run("CONFIG SET slot-migration-buffer-limit 1mb");
    startSlowMove();
    target.pause();

    fill(source, MOVING + "new", 200, 10_000);
    assertThat(job().state()).isEqualTo("aborting");
    target.resume();

    awaitFailure("slot-migration-buffer-limit");
    assertThat(source.call("DBSIZE")).isEqualTo("300");
  }

  @Test
  void aKeyThatExpiresInMidMoveAndIsIncrementedAgreesOnBothSides() {
    source.run("SET", MOVING + "renewed", 10, "PX", 500);
    source.run("SET", MOVING + "expired", 10, "PX", 500);
    source.run("SET", MOVING + "persisted", 10, "PX", 500);
    source.run("SET", MOVING + "lasting", 10, "EX", 100);
    String deadline = source.call("PEXPIRETIME", MOVING + "lasting");
    startSlowMove();

    source.run("INCR", MOVING + "expired");
    source.run("INCR", MOVING + "persisted");
    source.run("PERSIST", MOVING + "persisted");
    sim.runFor(300);
    source.run("INCR", MOVING + "renewed");

    awaitSuccess();
    assertThat(target.call("MGET {b}renewed {b}expired {b}persisted")).isEqualTo("[1, (nil), 11]");
    assertThat(target.call("TTL", MOVING + "renewed")).isEqualTo("-1");
    assertThat(target.call("PEXPIRETIME", MOVING + "lasting")).isEqualTo(deadline);
  }

  @Test
  void aTargetWithoutMemoryRefusesBeforeTheStart() {
    fill(source, MOVING, 100, 10_000);
    target.setAvailableBytes(500_000);

    startMove();

    awaitFailure("bytes of memory");
    assertThat(target.jobs()).isEmpty();
  }

  @Test
  void aTargetThatRunsOutOfMemoryRollsBackAndKeepsItsOwnKeys() {
    target.run("SET", TARGETS_OWN, "v");
    fill(source, MOVING, 100, 100_000);
    startMove();
    sim.runUntil("the copy has begun", () -> job().number("copied_bytes") > 4_000_000);

    target.setAvailableBytes(500_000);

    awaitFailure("running out of memory");
    assertThat(source.call("DBSIZE")).isEqualTo("100");
    for (SimNode node : List.of(target, targetReplica)) {
      assertShowsOnly(node, TARGETS_OWN);
      sim.pollUntil(
          "staging is freed", () -> Long.parseLong(node.info("used_memory_dataset")) < 1 << 20);
    }
  }

  @Test
  void aFullCacheEvictsItsOwnKeysToTakeASlot() {
    target.run("CONFIG SET maxmemory 2mb maxmemory-policy allkeys-lru");
    fill(target, TARGETS_OWN, 3000, 1000);
    fill(source, MOVING, 10_000, 30);
    startMove();
    awaitSuccess();

    assertThat(target.call("CLUSTER COUNTKEYSINSLOT", SLOT.next(0))).isEqualTo("10000");
    assertThat(target.info("used_memory_dataset")).asLong().isLessThanOrEqualTo(2 << 20);
    sim.pollUntil("its replica is in step", () -> targetReplica.isInStepWith(target));
    assertThat(targetReplica.call("DBSIZE")).isEqualTo(target.call("DBSIZE"));
  }

  @Test
  void butNotKeysThatItsPolicySpares() {
    fill(target, TARGETS_OWN, 1500, 1000);
    target.run("CONFIG SET maxmemory 2mb maxmemory-policy volatile-lru");
    fill(source, MOVING, 1000, 1000);
    startMove();

    awaitFailure("bytes of memory");
    assertThat(target.call("DBSIZE")).isEqualTo("1500");
  }

  @Test
  void stagedKeysAreInvisible() {
    target.run("SET", TARGETS_OWN, "v");
    startSlowMove();

    assertThat(Long.parseLong(targetReplica.info("used_memory_dataset"))).isGreaterThan(100_000);
    assertShowsOnly(target, TARGETS_OWN);
    assertShowsOnly(targetReplica, TARGETS_OWN);
  }

  @Test
  void keysThatMovedAwayAreInvisibleEvenWhileTheSourceKeepsThem() {
    source.run("SET", STAYING, "v");
    fill(source, MOVING, 20, 10);
    target.run("CONFIG SET save '3600 1'");
    target.disk().setDelay(200);
    startMove();
    awaitState("securing");
    sim.runFor(50);

    assertThat(job().state()).isEqualTo("securing");
    assertShowsOnly(source, STAYING);
    assertShowsOnly(sourceReplica, STAYING);

    awaitSuccess();
    assertShowsOnly(source, STAYING);
    assertShowsOnly(sourceReplica, STAYING);
  }

  @Test
  void aReplicaThatSyncsInMidMoveGetsTheStagedKeysToo() {
    startSlowMove();

    targetReplica.crash();
    targetReplica.start();

    awaitSuccess();
    assertThat(targetReplica.call("DBSIZE")).isEqualTo("100");
  }

  @Test
  void flushedKeysDoNotComeBackFromTheTarget() {
    startSlowMove();

    source.run("FLUSHALL");

    awaitFailure("the source was flushed");
    startMove();
    awaitSuccess();
    assertThat(cluster.nodes()).allMatch(node -> node.call("DBSIZE").equals("0"));
  }

  @Test
  void flushingTheTargetLeavesEveryKeyOnTheSource() {
    startSlowMove();

    target.run("FLUSHALL");

    awaitFailure("the target was flushed");
    assertThat(source.call("DBSIZE")).isEqualTo("100");
    assertThat(target.call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void allOfAShardsSlotsGoThereAndSomeComeBack() {
    SlotSet ends = SlotSet.parse("0,3300,16383");
    source.run("MSET", KEY, "moving", MOVING + "2", "moving");
    source.run("SET", STAYING, "staying");

    cluster.migrate(source, SlotSet.range(0, 8191), target);
    awaitSuccess();
    assertThat(cluster.ownersSeenBy(sourceReplica).get(target))
        .isEqualTo(SlotSet.ALL.minus(SlotSet.of(8192)));
    target.run("DEL", MOVING + "2");
    cluster.migrate(target, ends, source);
    awaitCalm();

    assertThat(cluster.ownersSeenBy(targetReplica).get(source)).isEqualTo(ends);
    assertShowsOnly(source, KEY);
    assertShowsOnly(sourceReplica, KEY);
    assertThat(target.call("KEYS *")).isEqualTo("[" + STAYING + "]");
  }

  @Test
  void oppositeMovesAtOnceBothSucceed() {
    source.run("SET", KEY, "there");
    target.run("SET", TARGETS_OWN, "back");

    startMove();
    cluster.migrate(target, SlotSet.of(15_495), source);
    awaitCalm();

    assertThat(target.call("GET", KEY)).isEqualTo("there");
    assertThat(source.call("GET", TARGETS_OWN)).isEqualTo("back");
  }

  @Test
  void aCancelledMoveLeavesEveryKeyOnTheSourceAndCanBeRepeated() {
    startSlowMove();

    source.run("CLUSTER CANCELSLOTMIGRATIONS");

    assertThat(awaitEnd().state()).isEqualTo("cancelled");
    assertThat(source.call("DEL", MOVING + 0)).isEqualTo("1");
    startMove();
    awaitSuccess();
    assertThat(target.call("DBSIZE")).isEqualTo("99");
  }

  @Test
  void theCopyKeepsToTheBandwidthLimit() {
    long began = sim.clock().millis();

    startSlowMove();
    assertThat(job().number("copied_bytes")).isBetween(200_000L, 450_000L);
    awaitState("securing");

    assertThat(sim.clock().millis() - began).isBetween(850L, 1100L);
  }

  @Test
  void aJobWhoseTargetHangsEndsWithAReason() {
    startSlowMove();

    target.pause();
    awaitState("failed");
    assertThat(source.call("SET", KEY, "v")).isEqualTo("OK");
    target.resume();

    awaitFailure("cluster-node-timeout");
  }

  @Test
  void aJobWhoseTargetCannotBeReachedEndsWithAReason() {
    source.partitionFrom(target);

    startMove();
    awaitState("failed");
    sim.heal();

    awaitFailure("the target did not start the job");
  }

  private void runAtHalfSpeed(SimNode node) {
    node.pause();
    sim.runFor(4);
    node.resume();
    sim.runFor(4);
  }

  private static void assertShowsOnly(SimNode node, String key) {
    assertThat(node.call("DBSIZE")).isEqualTo("1");
    assertThat(node.call("KEYS *")).isEqualTo("[" + key + "]");
    assertThat(node.call("SCAN 0 COUNT 100000")).isEqualTo("[0, [" + key + "]]");
    for (int i = 0; i < 20; i++) {
      assertThat(node.call("RANDOMKEY")).isEqualTo(key);
    }
  }
}
