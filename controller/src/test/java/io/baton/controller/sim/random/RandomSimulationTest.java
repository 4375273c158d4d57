package io.baton.controller.sim.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.baton.cluster.model.SafetyRule;
import io.baton.controller.sim.random.RandomRun.Plot;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RandomSimulationTest {

  private static final int SEEDS_TO_FIND_A_FLAW = 2000;

  @ParameterizedTest
  @EnumSource
  void thePromisesHold(Plot plot) {
    Long chosen = Long.getLong("baton.seed");
    check(
        plot, chosen == null ? LongStream.rangeClosed(1, quickSeeds(plot)) : LongStream.of(chosen));
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void thePromisesHoldForThousandsOfSeeds(Plot plot) {
    check(
        plot,
        LongStream.rangeClosed(1, Long.getLong("baton.seeds", 10_000))
            .map(seed -> seed + quickSeeds(plot)));
  }

  /** In these, a shard's last slots move just before its target dies. */
  @Test
  void nodesThatCountDifferentVotersStillRecordAnInSyncSet() {
    check(Plot.SYNC_CLUSTER, LongStream.of(20_265, 28_007));
  }

  /** A partition falls between a successor and its primary, just as the one is promoted. */
  @Test
  void aSwitchoverThatIsCutInTwoLeavesOneMajority() {
    check(Plot.SYNC_CLUSTER, LongStream.of(39_226));
  }

  @Test
  void aMemberThatHasRestartedKeepsTheSlotsOfAnOpenMove() {
    check(Plot.SYNC_CLUSTER, LongStream.of(43_315));
  }

  @ParameterizedTest
  @EnumSource
  void aSeedAlwaysGivesTheSameRun(Plot plot) {
    for (long seed = 1; seed <= 5; seed++) {
      assertThat(RandomRun.of(plot, seed, Set.of()).trace())
          .isEqualTo(RandomRun.of(plot, seed, Set.of()).trace())
          .anyMatch(line -> line.contains("ended: success") || line.contains("In step with"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SOURCE_NEVER_RESUMES_AFTER_RELEASING", "RESTARTED_SOURCE_SETTLES_FIRST"})
  void theChecksNoticeAWaivedRule(SafetyRule rule) {
    assertIsNoticed(rule);
  }

  /** It takes hundreds of seeds to meet this fault. */
  @Test
  @Tag("long")
  void theChecksNoticeASourceThatDropsItsCopyEarly() {
    assertIsNoticed(SafetyRule.SOURCE_KEEPS_ITS_COPY_UNTIL_THE_TARGET_IS_SAFE);
  }

  private static void assertIsNoticed(SafetyRule rule) {
    Invariant guarded =
        rule == SafetyRule.RESTARTED_SOURCE_SETTLES_FIRST
            ? Invariant.ONE_OWNER
            : Invariant.NO_WRITE_IS_LOST_OR_DOUBLED;

    assertThat(
            LongStream.rangeClosed(1, SEEDS_TO_FIND_A_FLAW)
                .filter(
                    seed ->
                        RandomRun.of(Plot.RESTARTS, seed, Set.of(rule)).verdict().violates(guarded))
                .findFirst())
        .as("a seed that violates %s", guarded)
        .isPresent();
  }

  @Test
  void theChecksNoticeAGroupWithoutItsLease() {
    Set<SafetyRule> waived = Set.of(SafetyRule.CUT_OFF_PRIMARY_STOPS);
    assertThat(
            LongStream.rangeClosed(1, SEEDS_TO_FIND_A_FLAW)
                .anyMatch(
                    seed ->
                        RandomRun.of(Plot.ADOPTED_GROUP, seed, waived)
                            .verdict()
                            .violates(Invariant.ONE_OWNER)))
        .isTrue();
  }

  private static int quickSeeds(Plot plot) {
    return switch (plot) {
      case RESTARTS, DURABLE_RESTARTS, FAILOVERS -> 80;
      case PLAIN_PAIR, SWITCHED_GROUP, ADOPTED_GROUP, SYNC_CLUSTER, SYNC_GROUP -> 40;
    };
  }

  private static void check(Plot plot, LongStream seeds) {
    seeds
        .parallel()
        .mapToObj(seed -> RandomRun.of(plot, seed, Set.of()))
        .filter(run -> !run.verdict().isClean())
        .findFirst()
        .ifPresent(RandomSimulationTest::report);
  }

  private static void report(RandomRun run) {
    run.trace().forEach(System.out::println);
    fail(
        """
        Seed %d failed. Replay it with
          mvn test -pl controller -am -Dtest='RandomSimulationTest#thePromisesHold' -Dbaton.seed=%d
        %s\
        """,
        run.seed(), run.seed(), run.verdict());
  }
}
