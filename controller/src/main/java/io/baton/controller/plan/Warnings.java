package io.baton.controller.plan;

import io.baton.controller.model.Measure;
import io.baton.controller.model.Plan;
import io.baton.controller.survey.SlotFigures;
import io.baton.protocol.KeySlot;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What an operator should know before agreeing to a plan. */
final class Warnings {
  private static final int MIN_VOTERS = 3;
  private static final int MAX_SLOTS_NAMED = 5;
  private static final double BALANCED_PERCENT = 5;

  private Warnings() {}

  static Optional<String> aboutVoters(long primaries) {
    return primaries >= MIN_VOTERS
        ? Optional.empty()
        : Optional.of(
            "fewer than three voting primaries (%d) are left: if one fails, the rest cannot elect its replica"
                .formatted(primaries));
  }

  static Optional<String> aboutSites(List<List<Placement.Site>> shards) {
    List<String> shared =
        shards.stream().flatMap(shard -> Placement.sharedDomain(shard).stream()).toList();
    return shared.stream()
        .findFirst()
        .map(
            domain ->
                shared.size() == 1
                    ? "a shard has all its nodes in one place (%s), and would be lost with it"
                        .formatted(domain)
                    : "%d shards each have all their nodes in one place (such as %s), and would be lost with it"
                        .formatted(shared.size(), domain));
  }

  static Optional<String> aboutDurability(PlannedShard from, PlannedShard to) {
    String lack;
    if (to.replicas() < from.replicas()) {
      lack = "has fewer replicas (%d against %d)".formatted(to.replicas(), from.replicas());
    } else if (from.isPersistent() && !to.isPersistent()) {
      lack = "does not save to disk";
    } else {
      return Optional.empty();
    }
    return Optional.of("data moves to a less durable shard: that of " + to.primary() + " " + lack);
  }

  /** Why a plan that was free to move any slot still leaves the shards uneven. */
  static List<String> aboutBalance(Plan.Balance balance, SlotFigures figures) {
    if (balance.percentAfter() <= BALANCED_PERCENT) {
      return List.of();
    }
    Measure by = balance.by();
    long total = balance.shards().stream().mapToLong(shard -> by.of(shard.after())).sum();
    var weights = balance.shards().stream().mapToDouble(Plan.Share::weight).summaryStatistics();
    long share = (long) (total * weights.getMax() / weights.getSum());
    List<String> culprits =
        IntStream.range(0, KeySlot.COUNT)
            .filter(slot -> by.of(figures.of(slot)) > share)
            .boxed()
            .sorted(Comparator.comparingLong(slot -> -by.of(figures.of(slot))))
            .limit(MAX_SLOTS_NAMED)
            .map(
                slot ->
                    "slot %d is too %s to be balanced by moving: it has %s, and a shard's share is %s; spread its keys over more slots"
                        .formatted(
                            slot,
                            by == Measure.LOAD ? "hot" : "big",
                            by.format(by.of(figures.of(slot))),
                            by.format(share)))
            .toList();
    return culprits.isEmpty()
        ? List.of("the slots are too few or too uneven to bring every shard within 5% of its share")
        : culprits;
  }
}
