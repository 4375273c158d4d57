package io.baton.node.sim;

import static io.baton.node.sim.Story.MANUAL_TIMEOUT_MILLIS;
import static io.baton.node.sim.Story.NODE_TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.JobState.Phase;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.host.NodePoint;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * Each rule about in-sync replicas, settling and epochs has a story that is played twice. With the
 * rule nothing goes wrong, and without it something does.
 */
class SafetyRulesTest {
  @Test
  void aTargetsReplicaThatMissedTheHandoverDoesNotCostTheSlotItsKeys() {
    losesWritesOnlyWithout(
        SafetyRule.MOVES_WAIT_FOR_REPLICAS,
        story -> {
          Moment prepared =
              story.target.at(Phase.PREPARED).then(() -> story.target.blockTo(story.targetReplica));
          story.startMove();
          prepared.await();
          story.sim.runFor(300);
          story.target.losePower();
          story.awaitPromotion(story.targetReplica);
        });
  }

  @Test
  void aReplicaThatNoMoveWaitedForIsNotElected() {
    losesWritesOnlyWithout(
        SafetyRule.ONLY_IN_SYNC_REPLICAS_STAND,
        story -> {
          story.target.configure("save 3600 1").run("CONFIG SET save", "3600 1");
          story.targetReplica.run("CLUSTER REPLICATE", story.cluster.id(story.source));
          story.sim.runFor(500);
          // It comes back and catches up, but its primary never hears that.
          story
              .target
              .at(NodePoint.FULL_SYNC_QUEUED)
              .then(() -> story.targetReplica.blockTo(story.target));
          story.targetReplica.run("CLUSTER REPLICATE", story.cluster.id(story.target));
          story.sim.runFor(300);
          story.target.blockTo(story.targetReplica);
          story.startMove();
          story.source.at(Phase.DONE).await();
          story.sim.runFor(100);
          story.target.losePower();
          story.sim.runFor(3 * NODE_TIMEOUT_MILLIS);
        });
  }

  @Test
  void aPrimaryThatWasPausedWhileRaisingItsEpochDoesNotOutbidItsSuccessor() {
    losesWritesOnlyWithout(
        SafetyRule.REPLICA_DROPS_ITS_BALLOT,
        story -> {
          returnDuringASlowElection(story);
          // Its replica's acknowledgement is all that it will find when it wakes.
          story.forOthersThan(story.source, other -> other.blockBusTo(story.source));
          story
              .source
              .at("EPOCH", ShardRecord.Epoch.class::isInstance)
              .then(() -> story.sim.afterMicros(1, story.source::pause));
          story.send(story.source, "CLUSTER BUMPEPOCH");
          story.awaitPromotion(story.sourceReplica);
          story.increment(story.sourceReplica);
          story.source.resume();
          story.sim.runFor(100);
        });
  }

  @Test
  void aPrimaryThatRaisesItsEpochWhileCutOffDoesNotOutbidItsSuccessor() {
    losesWritesOnlyWithout(
        SafetyRule.EPOCH_IS_REPLICATED_FIRST,
        story -> {
          returnDuringASlowElection(story);
          story.forOthersThan(story.source, story.source::partitionFrom);
          story.send(story.source, "CLUSTER BUMPEPOCH");
          story.awaitPromotion(story.sourceReplica);
          story.increment(story.sourceReplica);
        });
  }

  @Test
  void aSourceThatIsToldToRaiseItsEpochInAHandoverDoesNotOutbidTheTarget() {
    losesWritesOnlyWithout(
        SafetyRule.ONE_CHANGE_AT_A_TIME,
        story -> {
          story.source.run("CONFIG SET slot-migration-max-hold 1000");
          Moment prepared = story.target.at(Phase.PREPARED).then(story.targetReplica::pause);
          story.startMove();
          prepared.await();
          // The claim that the source makes now reaches the target only after the handover.
          story.forOthersThan(story.target, other -> other.blockBusTo(story.target));
          story.bystanders.getFirst().run("CLUSTER BUMPEPOCH");
          story.sim.runFor(10);
          story.send(story.source, "CLUSTER BUMPEPOCH");
          story.sim.runFor(10);
          story.targetReplica.resume();
          story.target.at(Phase.OWNED).await();
          story.increment(story.target);
          story.source.unblockTo(story.target);
          story.sim.runFor(100);
        });
  }

  @Test
  void aSourcesSuccessorDoesNotTakeBackSlotsThatWereHandedOver() {
    losesWritesOnlyWithout(
        SafetyRule.PROMOTION_SETTLES_FIRST,
        story -> {
          story.forOthersThan(story.target, story.target::blockBusTo);
          story.source.at(Phase.RELEASED).then(() -> story.source.blockTo(story.sourceReplica));
          story.startMove();
          story.target.at(Phase.OWNED).await();
          story.source.losePower();
          story.increment(story.target);
          story.sim.heal();
          story.target.blockTo(story.sourceReplica);
          story.awaitPromotion(story.sourceReplica);
          story.sendIncrement(story.sourceReplica);
          story.sim.runFor(100);
        });
  }

  @Test
  void aTargetsSuccessorKeepsMovedSlotsOfWhichTheBusNeverToldIt() {
    losesWritesOnlyWithout(
        SafetyRule.OUTCOMES_COME_FROM_THE_STREAM,
        story -> {
          story.forOthersThan(story.targetReplica, other -> other.blockBusTo(story.targetReplica));
          story.startMove();
          story.target.at(Phase.FORGOTTEN).await();
          story.sim.runFor(10);
          story.target.losePower();
          story.targetReplica.run("CLUSTER FAILOVER TAKEOVER");
        });
  }

  @Test
  void aPrimaryThatRestartsEmptyDoesNotWipeItsReplica() {
    losesWritesOnlyWithout(
        SafetyRule.RESTARTED_PRIMARY_YIELDS,
        story -> {
          story.source.crash();
          story.source.start();
        });
  }

  @Test
  void aPrimaryThatHasNotHeardOfItsSuccessorsPromotionDoesNotResume() {
    losesWritesOnlyWithout(
        SafetyRule.HOLD_OUTLASTS_THE_TARGETS_DEADLINE,
        story -> {
          Moment promotion =
              story
                  .sourceReplica
                  .at(FailoverPoint.PROMOTED)
                  .then(
                      () ->
                          story.forOthersThan(story.source, other -> other.blockTo(story.source)));
          story.sourceReplica.run("CLUSTER FAILOVER");
          promotion.await();
          story.sendIncrement(story.source);
          story.sim.runFor(3 * MANUAL_TIMEOUT_MILLIS);
        });
  }

  @Test
  void aPrimaryThatIsCutOffStopsTakingWritesBeforeItIsReplaced() {
    losesWritesOnlyWithout(
        SafetyRule.CUT_OFF_PRIMARY_STOPS,
        story -> {
          story.forOthersThan(story.source, story.source::partitionFrom);
          story.awaitPromotion(story.sourceReplica);
          story.sendIncrement(story.source).text();
        });
  }

  @Test
  void aPrimaryThatWasPausedUntilReplacedTakesNoWriteThatWaitedForIt() {
    losesWritesOnlyWithout(
        SafetyRule.CUT_OFF_PRIMARY_STOPS,
        story -> {
          story.source.pause();
          Answer waiting = story.sendIncrement(story.source);
          // Otherwise the news would be read in the same turn as the write, and before it runs.
          story.forOthersThan(story.source, story.source::partitionFrom);
          story.awaitPromotion(story.sourceReplica);
          story.source.resume();
          waiting.text();
        });
  }

  @Test
  void aShardWithoutSlotsEndsWithOnePrimary() {
    Function<Story, String> oldPrimarysRole =
        story -> {
          story.cluster.migrate(
              /* source= */ story.target,
              SlotSet.range(8195, KeySlot.COUNT - 1),
              /* target= */ story.source);
          story.sim.pollUntil("the move has ended", () -> !story.cluster.hasOpenJob());
          story.target.pause();
          story.awaitPromotion(story.targetReplica);
          story.target.resume();
          story.sim.runFor(2 * NODE_TIMEOUT_MILLIS);
          return story.target.info("role");
        };

    assertThat(play(Set.of(), oldPrimarysRole)).isEqualTo("slave");
    assertThat(play(Set.of(SafetyRule.SLOTLESS_SUCCESSOR_DEMOTES), oldPrimarysRole))
        .isEqualTo("master");
  }

  /** The source is back and knows its replica's epoch, while the votes are still being saved. */
  private static void returnDuringASlowElection(Story story) {
    Moment standing =
        story
            .sourceReplica
            .at(FailoverPoint.ELECTION_STARTED)
            .then(() -> story.cluster.primaries().forEach(voter -> voter.disk().setDelay(40)));
    story.source.pause();
    standing.await();
    story.source.resume();
    story.sim.runFor(10);
  }

  private static void losesWritesOnlyWithout(SafetyRule rule, Consumer<Story> faults) {
    Function<Story, Long> script =
        story -> {
          faults.accept(story);
          return story.lostIncrements();
        };
    assertThat(play(Set.of(), script)).as("increments lost").isZero();
    assertThat(play(Set.of(rule), script)).as("increments lost without %s", rule).isPositive();
  }

  private static <T> T play(Set<SafetyRule> waived, Function<Story, T> script) {
    try (var story = new Story(waived)) {
      try {
        return script.apply(story);
      } catch (AssertionError | RuntimeException e) {
        story.sim.trace().forEach(System.out::println);
        throw e;
      }
    }
  }
}
