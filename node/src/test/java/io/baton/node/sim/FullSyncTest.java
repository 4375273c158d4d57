package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Moment;
import java.util.HashSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica with old data takes a full sync, in each of the ways of repl-diskless-load. */
class FullSyncTest extends Scenario {
  private static final int KEYS = 300;
  private static final int VALUE_BYTES = 10_000;
  private static final long DATA_BYTES = KEYS * VALUE_BYTES;

  /** This leaves the data about 10 MB, and the process 32 MB more. */
  private static final long SMALL_CONTAINER_BYTES = 146 << 20;

  private final SimNode primary =
      sim.node(
              "primary",
              "repl-diskless-sync-delay 0",
              "repl-timeout 3",
              "repl-ping-replica-period 1",
              "repl-backlog-size 2mb",
              "save ''")
          .start();

  FullSyncTest() {
    fill(primary, "new", KEYS, VALUE_BYTES);
  }

  @ParameterizedTest
  @CsvSource({
    "auto, 0, false",
    "auto, 8mb, false",
    "auto, 4mb, true",
    "swapdb, 4mb, false",
    "disabled, 0, true",
    "on-empty-db, 0, true",
    "flush-before-load, 0, true"
  })
  void oldDataIsKeptAsTheDirectiveSays(String way, String maxmemory, boolean dropsFirst) {
    SimNode replica = withOldData("repl-diskless-load " + way, "maxmemory " + maxmemory);
    var peakBytes = new AtomicLong();
    var answers = new HashSet<String>();

    follow(replica);
    sim.runUntil(
        "the link is up",
        () -> {
          peakBytes.accumulateAndGet(replica.latestNode().dataset().store().usedBytes(), Math::max);
          answers.add(replica.latestNode().isLoading() ? "loading" : "serving");
          return replica.latestNode().replication().hasPrimarysData();
        });

    assertThat(peakBytes.get() < DATA_BYTES * 5 / 4).isEqualTo(dropsFirst);
    assertThat(answers.contains("loading")).isEqualTo(dropsFirst);
    assertThat(primary.info("sync_full")).isEqualTo("1");
    assertFollows(replica);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "disabled", "on-empty-db", "swapdb"})
  void brokenTransferLeavesTheOldData(String way) {
    SimNode replica = withOldData("repl-diskless-load " + way, "maxmemory 4mb");

    crashThePrimaryInMidTransfer(replica);

    assertHasOldData(replica);
  }

  @Test
  void loadFromDiskOutlivesThePrimary() {
    SimNode replica = loadingFromDisk();
    assertThat(replica.call("GET new0")).startsWith("-LOADING");
    assertThat(replica.call("REPLICAOF NO ONE")).startsWith("-LOADING");

    primary.crash();

    sim.pollUntil("it has loaded", () -> replica.info("loading").equals("0"));
    assertThat(replica.call("EXISTS old0 new0 new299")).isEqualTo("2");
  }

  @Test
  void loadThatOutlastsTheTimeoutKeepsItsLink() {
    SimNode replica = loadingFromDisk();
    primary.run("SET meanwhile 1");

    sim.runFor(4000);

    assertThat(replica.info("loading")).isEqualTo("1");
    assertFollows(replica);
    assertThat(primary.info("sync_full")).isEqualTo("1");
    assertThat(primary.info("sync_partial_ok")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource({"appendonly yes, true", "appendonly yes, false", "save 1 1, true", "save 1 1, false"})
  void replicaThatEndsWhileItLoadsRestartsWithItsOldData(String persistence, boolean crashes) {
    SimNode replica = loadingFromDisk(persistence);
    sim.runFor(2500);

    if (crashes) {
      replica.losePower();
    } else {
      replica.terminate();
      sim.runUntil("it has stopped", () -> !replica.isUp());
    }

    assertHasOldData(replica.start());
  }

  @ParameterizedTest
  @ValueSource(strings = {"appendonly yes", "save 1 1"})
  void emptiedReplicaServesAndSavesNothing(String persistence) {
    SimNode replica = withOldData("repl-diskless-load flush-before-load", persistence);

    crashThePrimaryInMidTransfer(replica);

    assertThat(replica.call("GET old0")).startsWith("-LOADING");
    assertThat(replica.call("SAVE")).startsWith("-");
    replica.terminate();
    sim.runUntil("it has stopped", () -> !replica.isUp());
    assertHasOldData(replica.start());
  }

  @Test
  void emptiedReplicaThatIsMadeToLeadRestartsWithWhatItServed() {
    SimNode replica = withOldData("repl-diskless-load flush-before-load", "appendonly yes");
    crashThePrimaryInMidTransfer(replica);

    replica.run("REPLICAOF NO ONE");
    replica.run("SET only 1");
    replica.crash();

    assertThat(replica.start().call("KEYS *")).isEqualTo("[only]");
  }

  @Test
  void withAFullDiskBothAreKeptIfTheContainerAllows() {
    SimNode replica = withOldData("maxmemory 4mb");
    replica.disk().setFull(true);

    follow(replica);

    assertFollows(replica);
  }

  @Test
  void snapshotThatCannotFitIsRefusedAndTheOldDataStays() {
    fill(primary, "more", 50, 1_000_000);
    SimNode replica = inSmallContainer();

    follow(replica);

    awaitLinkError(replica, "its data does not fit");
    assertHasOldData(replica);
  }

  @Test
  void snapshotThatTakesMoreRoomHereThanItSaysIsRefusedAndTheOldDataStays() {
    // Each number takes 2 bytes in the primary's sets, and over 20 in the replica's.
    primary.run("CONFIG SET set-max-intset-entries 30000");
    primary.run("EVAL", "for i = 1, 30000 do redis.call('SADD', KEYS[1], i) end", 1, "set");
    IntStream.range(0, 80).forEach(i -> primary.run("COPY", "set", "set" + i));
    SimNode replica = inSmallContainer("repl-diskless-load disabled");
    follow(replica);
    awaitLinkError(replica, "its data does not fit");
    assertHasOldData(replica);
  }

  @Test
  void snapshotThatCannotBeLoadedIsRefusedAndTheOldDataStays() {
    primary.run("MOVE new0 3");
    SimNode replica = withOldData("repl-diskless-load disabled", "databases 2");
    follow(replica);
    awaitLinkError(replica, "it uses database 3");
    assertHasOldData(replica);
  }

  @Test
  void keyThatFitsOnlyWithoutTheOldDataIsLoaded() {
    primary.run("SETRANGE", "long", 27_000_000, "end");
    SimNode replica = inSmallContainer();
    replica.run("SETRANGE", "oldLong", 6_000_000, "end");
    follow(replica);
    assertFollows(replica);
  }

  @Test
  void replicaThatIsOutgrownStopsFollowingUntilTheDataFits() {
    SimNode replica = sim.node("replica", "save ''").inContainerOf(SMALL_CONTAINER_BYTES).start();
    follow(replica);
    assertFollows(replica);

    for (int round = 0; round < 60; round++) {
      fill(primary, round + "more", 10, 100_000);
      sim.runFor(20);
    }

    awaitLinkError(replica, "fit");
    assertThat(replica.info("allocator_resident")).asLong().isLessThan(46 << 20);
    assertThat(replica.call("EXISTS new0")).isEqualTo("1");
    primary.run("FLUSHALL");
    fill(primary, "new", KEYS, VALUE_BYTES);
    assertFollows(replica);
  }

  private SimNode withOldData(String... settings) {
    SimNode replica = sim.node("replica", "save ''", "repl-timeout 3").configure(settings).start();
    fill(replica, "old", KEYS, VALUE_BYTES);
    sim.runFor(2500);
    return replica;
  }

  private SimNode inSmallContainer(String... settings) {
    SimNode replica =
        sim.node("replica", "save ''")
            .configure(settings)
            .inContainerOf(SMALL_CONTAINER_BYTES)
            .start();
    fill(replica, "old", KEYS, VALUE_BYTES);
    return replica;
  }

  private SimNode loadingFromDisk(String... settings) {
    SimNode replica = withOldData(settings);
    replica.run("CONFIG SET repl-diskless-load disabled");
    replica.disk().setDelay(500);
    Moment dropped = replica.at(NodePoint.OLD_DATA_DROPPED);
    follow(replica);
    dropped.await();
    return replica;
  }

  private void crashThePrimaryInMidTransfer(SimNode replica) {
    primary.disk().setDelay(20);
    follow(replica);
    sim.pollUntil("the transfer begins", () -> replica.info("master_sync_in_progress").equals("1"));
    sim.runFor(200);
    primary.crash();
    sim.runFor(3000);
  }

  private void follow(SimNode replica) {
    replica.run("REPLICAOF", primary.endpoint().host(), primary.endpoint().port());
  }

  private void awaitLinkError(SimNode replica, String text) {
    sim.pollUntil("the link fails", () -> replica.call("INFO replication").contains(text));
  }

  private void assertFollows(SimNode replica) {
    primary.run("INCR counter");
    sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    assertThat(replica.call("DBSIZE")).isEqualTo(primary.call("DBSIZE"));
    assertThat(replica.call("MGET new299 old0 counter"))
        .isEqualTo(primary.call("MGET new299 old0 counter"));
  }

  private static void assertHasOldData(SimNode replica) {
    assertThat(replica.call("DBSIZE")).isEqualTo("" + KEYS);
    assertThat(replica.call("EXISTS old0 old299")).isEqualTo("2");
  }
}
