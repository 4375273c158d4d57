package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.move.JobState.Phase;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.protocol.SlotSet;
import io.baton.runtime.FaultPoint;
import io.baton.simulator.Moment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replacing a primary that has failed. */
class ElectionTest extends FailoverScenario {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theReplicaWithMoreOfTheStreamWinsAndTheOtherFollowsIt(boolean first) {
    SimNode ahead = first ? replica : sibling;
    SimNode behind = first ? sibling : replica;
    primary.blockTo(behind);
    primary.run("INCR", KEY);
    sim.runFor(10);
    primary.losePower();

    sim.runFor(NODE_TIMEOUT_MILLIS * 3 / 2 + 500);

    assertThat(leads(ahead)).isTrue();
    assertThat(ahead.call("GET", KEY)).isEqualTo("1");
    assertThat(behind.isInStepWith(ahead)).isTrue();
    assertThat(ahead.info("sync_full")).isEqualTo("0");
  }

  @Test
  void primariesThatDieTogetherAreReplacedWithoutASplitVote() {
    List<FaultPoint> ballots =
        pointsReached(FailoverPoint.ELECTION_STARTED::equals, cluster.nodes());

    primary.crash();
    otherPrimary.crash();
    sim.runFor(NODE_TIMEOUT_MILLIS + 700);

    assertThat(cluster.primaries()).allMatch(SimNode::isUp);
    assertThat(ballots).hasSize(2);
  }

  @Test
  void aVoterWithASlowDiskServesItsClientsAndVotesOnlyOnceItHasSaved() {
    SimNode voter = loners.getFirst();
    loners.forEach(node -> node.disk().setDelay(400));
    List<String> filesWhenVoting = new ArrayList<>();
    voter.readLog(
        line -> {
          if (line.startsWith("Voted for")) {
            String epoch = line.substring(line.lastIndexOf(' ') + 1);
            String file = new String(voter.disk().read("nodes.conf").orElseThrow(), UTF_8);
            filesWhenVoting.add(file.replace("lastVoteEpoch " + epoch, "this vote"));
          }
        });
    otherPrimary.crash();
    otherReplica.at(FailoverPoint.ELECTION_STARTED).await();

    long asked = sim.clock().millis();
    sim.runFor(5);
    assertThat(app.connect(voter).call("INCR", "{c}")).isEqualTo("1");
    assertThat(sim.clock().millis() - asked).isLessThan(10);
    assertThat(leads(otherReplica)).isFalse();

    awaitPromotion(otherReplica);
    sim.runFor(1000);
    assertThat(filesWhenVoting).isNotEmpty().allMatch(file -> file.contains("this vote"));
  }

  @Test
  void aReplicaThatMissedItsPrimarysLastEpochIsCorrectedAndStandsAgainAtOnce() {
    cluster.nodes().forEach(node -> node.blockBusTo(otherReplica));
    otherPrimary
        .at("CLAIM", ShardRecord.Claimed.class::isInstance)
        .then(() -> otherPrimary.blockTo(otherReplica));
    otherPrimary.run("CLUSTER BUMPEPOCH");
    sim.runFor(10);
    otherPrimary.losePower();
    sim.heal();

    sim.runFor(NODE_TIMEOUT_MILLIS * 3 / 2 + 500);

    assertThat(leads(otherReplica)).isTrue();
  }

  @Test
  void aReplicaThatChangedShardAndHasNotSyncedIsNotElected() {
    SimNode loner = loners.getFirst();
    loner.run("CONFIG SET repl-diskless-sync-delay 60");
    sibling.run("CLUSTER REPLICATE", cluster.id(loner));
    sim.runFor(500);

    loner.crash();

    awaitDiagnosis("no replica eligible", loner);
    assertThat(leads(sibling)).isFalse();
  }

  @Test
  void aReplicaThatIsToldNotToStandWaitsForForce() {
    otherReplica.run("CONFIG SET cluster-replica-no-failover yes");
    otherPrimary.crash();
    awaitDiagnosis("no replica eligible", otherPrimary);

    otherReplica.run("CLUSTER FAILOVER FORCE");

    awaitPromotion(otherReplica);
    sim.runFor(300);
    assertThat(primary.call("CLUSTER INFO")).doesNotContain("no replica eligible");
  }

  @Test
  void aReplicaThatWasNotFedForTooLongDoesNotStand() {
    otherReplica.run("CONFIG SET cluster-replica-validity-factor 1 repl-ping-replica-period 1");
    otherPrimary.partitionFrom(otherReplica);
    sim.runFor(3 * NODE_TIMEOUT_MILLIS);

    otherPrimary.crash();

    awaitDiagnosis("replica too stale", otherPrimary);
    assertThat(leads(otherReplica)).isFalse();
  }

  @Test
  void aPrimaryWithoutALiveReplicaIsNamed() {
    otherReplica.crash();
    otherPrimary.crash();

    awaitDiagnosis("no replica alive", otherPrimary);
  }

  @Test
  void anElectionThatVotersCannotSaveTimesOutAndIsHeldAgain() {
    loners.forEach(node -> node.disk().setDelay(3 * NODE_TIMEOUT_MILLIS));
    otherPrimary.crash();
    awaitDiagnosis("election timed out", otherPrimary);

    loners.forEach(node -> node.disk().setDelay(0));

    awaitPromotion(otherReplica);
  }

  @Test
  void withoutAMajorityOnlyATakeoverPromotes() {
    otherPrimary.crash();
    loners.subList(0, 2).forEach(SimNode::crash);
    sim.pollUntil(
        "it says why", () -> primary.call("CLUSTER INFO").contains("blocked:no majority"));
    otherReplica.run("CLUSTER FAILOVER FORCE");
    sim.runFor(NODE_TIMEOUT_MILLIS);
    assertThat(leads(otherReplica)).isFalse();

    otherReplica.run("CLUSTER FAILOVER TAKEOVER");

    assertThat(leads(otherReplica)).isTrue();
    sim.runFor(NODE_TIMEOUT_MILLIS);
    assertThat(primary.call("INCR", KEY)).isEqualTo("1");
  }

  @Test
  void aSpareReplicaMovesToAPrimaryWhoseOwnHasFailed() {
    cluster.nodes().forEach(node -> node.run("CONFIG SET cluster-allow-replica-migration yes"));

    otherReplica.crash();
    sim.runFor(2 * NODE_TIMEOUT_MILLIS + 6000);

    assertThat(List.of(replica, sibling))
        .filteredOn(node -> node.isInStepWith(otherPrimary))
        .hasSize(1);
    assertThat(List.of(replica, sibling)).filteredOn(node -> node.isInStepWith(primary)).hasSize(1);
  }

  @Test
  void aReplacedPrimaryWritesNoMoreRecordsForTheMoveThatItWasStarting() {
    otherPrimary.pause();
    cluster.migrate(primary, SlotSet.of(0), otherPrimary);
    sim.runFor(30);
    replica.run("CLUSTER FAILOVER TAKEOVER");
    primary.at(FailoverPoint.BECAME_REPLICA).await();
    List<FaultPoint> records = pointsReached(ShardRecord.class::isInstance, List.of(primary));

    primary.cutFrom(otherPrimary);
    sim.runFor(200);

    assertThat(records).isEmpty();
    primary.run("READONLY");
    assertThat(primary.call("GET", KEY)).isEqualTo("0");
  }

  @Test
  void aPrimaryThatHasGivenAwayAllItsSlotsTellsACandidateNotToCountOnIt() {
    Shard giver = Shard.of(sim, "giver", 0, Story.SETTINGS);
    Shard taker = Shard.of(sim, "taker", 1, Story.SETTINGS);
    var pair = new SimCluster(sim, List.of(giver, taker));
    SimNode successor = taker.replicas().getFirst();
    sim.runFor(200);
    Moment crash = taker.primary().at(Phase.OWNED).then(taker.primary()::crash);
    pair.migrate(giver.primary(), SlotSet.range(0, 8191), taker.primary());
    crash.await();
    sim.runFor(50);

    taker.primary().start();

    awaitPromotion(successor);
    sim.pollUntil("the move has ended", () -> !pair.hasOpenJob());
    assertThat(successor.call("INCR", KEY)).isEqualTo("1");
  }

  private void awaitDiagnosis(String cause, SimNode failed) {
    String diagnosis = cause + " for " + cluster.id(failed);
    primary.whenLogs("No failover can happen: " + diagnosis).await();
    assertThat(primary.call("CLUSTER INFO")).contains("cluster_failover_blocked:" + diagnosis);
  }
}
