package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.SafetyRule;
import io.baton.node.host.NodePoint;
import io.baton.simulator.Moment;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Each rule of synchronous mode has a story, which goes wrong without the rule and only then. */
class SyncRulesTest {
  private static final String[] QUICK = {"cluster-node-timeout 500"};
  private static final String[] DURABLE = {
    "cluster-node-timeout 500",
    "appendonly yes",
    "appendfsync always",
    "repl-diskless-load flush-before-load",
    "repl-backlog-size 1kb"
  };

  @Test
  void aWriteIsAnsweredOnceTheReplicasHaveIt() {
    goesBackOnlyWithout(
        SafetyRule.WRITES_WAIT_FOR_REPLICAS,
        1,
        shard -> {
          shard.sendUnreplicated();
          loseForGood(shard, shard.primary);
        });
  }

  @Test
  void aReadShowsNoWriteThatCouldBeLost() {
    goesBackOnlyWithout(
        SafetyRule.READS_WAIT_FOR_WRITES,
        1,
        shard -> {
          shard.sendUnreplicated();
          shard.send(shard.primary, "GET");
          shard.sim.runFor(20);
          loseForGood(shard, shard.primary);
        });
  }

  @Test
  void aReplicaThatIsBeingRecordedMissesNoWrite() {
    goesBackOnlyWithout(
        SafetyRule.REPLICA_IS_AWAITED_BEFORE_IT_IS_RECORDED,
        1,
        shard -> {
          putOutReplicas(shard);
          shard.cluster.primaries().forEach(voter -> voter.disk().setDelay(10));
          shard.sim.heal();
          shard.primary.at(NodePoint.PROPOSING_IN_SYNC_SET).await();
          Moment recorded = shard.primary.at(NodePoint.IN_SYNC_SET_RECORDED);
          shard.sendUnreplicated();
          recorded.await();
          loseForGood(shard, shard.primary);
        });
  }

  @Test
  void aPrimaryThatIsCutOffCommitsNothingAlone() {
    goesBackOnlyWithout(
        SafetyRule.REPLICA_IS_RECORDED_OUT_FIRST,
        1,
        shard -> {
          shard.isolate(shard.primary);
          shard.send(shard.primary, "INCR");
          shard.sim.runFor(2000);
          loseForGood(shard, shard.primary);
        });
  }

  @Test
  void aReplicaThatWasPutOutIsNotElected() {
    goesBackOnlyWithout(
        SafetyRule.ONLY_RECORDED_MEMBERS_LEAD,
        1,
        shard -> {
          putOutReplicas(shard);
          shard.send(shard.primary, "INCR").success();
          loseForGood(shard, shard.primary);
        });
  }

  @Test
  void aMemberThatRestartedWithoutItsDataDoesNotLead() {
    goesBackOnlyWithout(
        SafetyRule.RESTART_ENDS_MEMBERSHIP,
        1,
        shard -> {
          shard.primary.crash();
          shard.replica.crash();
        });
  }

  @Test
  void aMemberThatDroppedItsDataForAFullSyncDoesNotTakeTheLead() {
    goesWrongOnlyWithout(
        SafetyRule.FULL_SYNC_ENDS_MEMBERSHIP,
        2,
        DURABLE,
        shard -> {
          SimNode lagging = shard.replicas.getLast();
          shard.primary.blockTo(lagging);
          shard
              .sim
              .clientMachine("filler")
              .connect(shard.primary)
              .send("SETRANGE", MoveScenario.MOVING, 0, Scenario.distinctText(1 << 20));
          shard.sim.runFor(100);
          shard.primary.crash();
          shard.primary.cutFrom(lagging);
          shard.sim.heal();
          // It is still a member when the successor feeds it a snapshot.
          lagging
              .at(NodePoint.OLD_DATA_DROPPED)
              .then(
                  () -> {
                    shard.replica.crash();
                    shard.replica.cutFrom(lagging);
                  })
              .await();
          shard.sim.runFor(4000);
          return shard.settle().isEmpty();
        });
  }

  @Test
  void aSuccessorShowsNoInheritedWriteThatItsOwnReplicaLacks() {
    goesBackOnlyWithout(
        SafetyRule.INHERITED_STREAM_IS_COMMITTED_FIRST,
        2,
        shard -> {
          SimNode lagging = shard.replicas.getLast();
          shard.primary.blockTo(lagging);
          shard.send(shard.primary, "INCR");
          shard.sim.runFor(20);
          shard.primary.crash();
          shard.primary.cutFrom(lagging);
          lagging.pause();
          shard.send(shard.awaitSuccessor(), "GET");
          shard.sim.runFor(20);
          shard.replica.losePower();
          shard.replica.cutFrom(lagging);
          lagging.resume();
        });
  }

  @Test
  void aPrimaryThatWasReplacedNeverSendsTheRepliesThatItHeld() {
    goesBackOnlyWithout(
        SafetyRule.DEPOSED_PRIMARY_RELEASES_NOTHING,
        1,
        shard -> {
          shard.isolate(shard.primary);
          shard.send(shard.primary, "INCR");
          shard.awaitSuccessor();
          // It hears of its successor before it can try to change the set.
          shard.cluster.primaries().forEach(voter -> voter.disk().setDelay(2000));
          shard.sim.heal();
          shard.sim.runFor(2000);
        });
  }

  @Test
  void aSuccessorTakesNoWriteWhileItsPredecessorServesReads() {
    goesWrongOnlyWithout(
        SafetyRule.SUCCESSOR_OUTWAITS_THE_LEASE,
        1,
        new String[0],
        shard -> {
          List<SimNode> others =
              shard.cluster.nodes().stream().filter(node -> !node.equals(shard.primary)).toList();
          shard.isolate(shard.primary);
          others.forEach(node -> node.run("CONFIG SET cluster-node-timeout 50"));
          shard.replica.at(FailoverPoint.PROMOTED).await();
          others.forEach(node -> node.run("CONFIG SET cluster-node-timeout 15000"));
          assertThat(shard.send(shard.replica, "INCR").text()).isEqualTo("2");
          return shard.send(shard.primary, "GET").text().equals("1");
        });
  }

  @Test
  void aPrimaryThatRestartsInACutSwitchoverDoesNotServeBesideItsSuccessor() {
    goesWrongOnlyWithout(
        SafetyRule.DOUBT_OUTLASTS_THE_BALLOT,
        1,
        DURABLE,
        shard -> {
          List<SimNode> oldSide = List.of(shard.primary, shard.cluster.primaries().get(1));
          Moment promoted =
              shard
                  .replica
                  .at(FailoverPoint.PROMOTED)
                  .then(
                      () -> {
                        oldSide.forEach(shard.replica::partitionFrom);
                        oldSide.forEach(shard.other::partitionFrom);
                      });
          shard
              .cluster
              .nodes()
              .forEach(node -> node.run("CONFIG SET cluster-require-full-coverage no"));
          shard.replica.run("CLUSTER FAILOVER");
          promoted.await();
          shard.primary.crash();
          shard.primary.start().run("CONFIG SET cluster-require-full-coverage no");
          shard.sim.runFor(15_000);
          assertThat(shard.send(shard.replica, "INCR").text()).isEqualTo("2");
          return shard.send(shard.primary, "INCR").text().equals("2");
        });
  }

  @Test
  void aPrimaryThatWasReplacedUnheardMakesNoMajorityForAnotherShard() {
    goesWrongOnlyWithout(
        SafetyRule.DOUBT_OUTLASTS_THE_BALLOT,
        1,
        QUICK,
        shard -> {
          SimNode third = shard.cluster.primaries().get(1);
          List<SimNode> oldSide = List.of(shard.primary, third);
          Moment promoted =
              shard
                  .replica
                  .at(FailoverPoint.PROMOTED)
                  .then(
                      () -> {
                        oldSide.forEach(shard.replica::partitionFrom);
                        oldSide.forEach(shard.other::partitionFrom);
                      });
          shard.primary.crash();
          promoted.await();
          third.crash();
          oldSide.forEach(SimNode::start);
          shard.sim.runFor(15_000);
          List.of(shard.other, third).forEach(shard::turnOn);
          shard.awaitInSync(shard.other, 0);
          shard.sim.runFor(2000);
          return third.call("INFO replication").contains("sync_state:alone");
        });
  }

  @Test
  void aMoveShowsNoWriteThatItsSourceCouldLose() {
    goesBackOnlyWithout(
        SafetyRule.MOVE_COMMITS_BEFORE_RELEASING,
        1,
        shard -> {
          Scenario.fill(shard.primary, MoveScenario.MOVING, 50, 10_000);
          shard.primary.run("CONFIG SET slot-migration-max-bandwidth 1mb");
          shard.cluster.migrate(shard.primary, MoveScenario.SLOT, shard.other);
          shard.sim.runFor(300);
          shard.sendUnreplicated();
          shard.sim.runFor(400);
          shard.send(shard.other, "GET");
          shard.sim.runFor(20);
          shard.other.losePower();
          loseForGood(shard, shard.primary);
          shard.other.start().run("CLUSTER FAILOVER FORCE");
        });
  }

  @Test
  void aShardWithNoMemberLeftStaysDown() {
    goesBackOnlyWithout(
        SafetyRule.SHARD_WITHOUT_A_MEMBER_STAYS_DOWN,
        1,
        shard -> {
          putOutReplicas(shard);
          shard.primary.crash();
        });
  }

  private static void putOutReplicas(SyncShard shard) {
    shard.replicas.forEach(shard.primary::partitionFrom);
    shard.awaitInSync(shard.primary, 0);
  }

  /** What it had sent is lost with it. */
  private static void loseForGood(SyncShard shard, SimNode node) {
    node.losePower();
    shard.replicas.forEach(node::cutFrom);
    shard.sim.runFor(4000);
  }

  private static void goesBackOnlyWithout(
      SafetyRule rule, int replicas, Consumer<SyncShard> story) {
    goesWrongOnlyWithout(
        rule,
        replicas,
        QUICK,
        shard -> {
          story.accept(shard);
          return shard.goesBack();
        });
  }

  private static void goesWrongOnlyWithout(
      SafetyRule rule, int replicas, String[] settings, Predicate<SyncShard> goesWrong) {
    for (Set<SafetyRule> waived : List.of(Set.<SafetyRule>of(), Set.of(rule))) {
      try (var sim = new Simulation(Long.getLong("baton.seed", 1), waived)) {
        assertThat(goesWrong.test(new SyncShard(sim, replicas, settings)))
            .as(() -> "goes wrong without " + waived + ":\n" + String.join("\n", sim.trace()))
            .isEqualTo(!waived.isEmpty());
      }
    }
  }
}
