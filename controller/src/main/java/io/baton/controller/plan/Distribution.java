package io.baton.controller.plan;

import io.baton.controller.balance.Balancer;
import io.baton.controller.balance.Balancer.Role;
import io.baton.controller.balance.Balancer.Transfer;
import io.baton.controller.model.Amount;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Step;
import io.baton.controller.survey.RetryableException;
import io.baton.controller.survey.SlotFigures;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.ShardView;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Works out how slots get from one spread over the shards to another, and adds that to a draft. */
final class Distribution {
  /** A longer move is cut up, so that a failure or a cancellation wastes little. */
  private static final long MAX_MOVE_BYTES = 1L << 30;

  /** Measured quantities are never exactly even, and closer than this they count as even. */
  private static final double EVEN_PERCENT = 2;

  private final PlanDraft draft;
  private final List<PlannedShard> holders;
  private final SlotFigures figures;
  private final Measure by;
  private List<Transfer> transfers = List.of();

  Distribution(PlanDraft draft, List<PlannedShard> holders, Measure by) {
    this.draft = draft;
    this.holders = holders;
    this.figures = draft.survey.figures();
    this.by = by.of(figures.of(SlotSet.ALL)) == 0 ? Measure.SLOTS : by;
    if (this.by != by) {
      draft.warn(
          "the cluster has no "
              + (by == Measure.LOAD ? "load" : "data")
              + ", so slots are counted instead");
    }
  }

  /** The cluster's shards. One whose primary was drained of its slots has no share. */
  static List<PlannedShard> holders(PlanDraft draft) {
    return draft.view.shards().stream()
        .map(draft::holder)
        .map(
            holder ->
                holder.slots().isEmpty() && !canTake(draft, holder) ? holder.weighing(0) : holder)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static boolean canTake(PlanDraft draft, PlannedShard holder) {
    return !draft.isDrained(holder.primary()) && holder.facts().getFirst().answers();
  }

  /** One shard gets its share from the others. */
  Distribution fill(String shard) {
    return balance(holder -> holder.id().equals(shard) ? Role.TAKES : Role.GIVES);
  }

  /** One shard's slots go to the others that serve some. */
  static Distribution empty(PlanDraft draft, ShardView shard, Measure by) {
    List<PlannedShard> holders = holders(draft);
    boolean othersServe =
        holders.stream().anyMatch(h -> !h.id().equals(shard.id()) && !h.slots().isEmpty());
    holders.removeIf(holder -> othersServe && holder.slots().isEmpty());
    holders.replaceAll(holder -> holder.id().equals(shard.id()) ? holder.weighing(0) : holder);
    return new Distribution(draft, holders, by).balance(_ -> Role.TAKES);
  }

  /** Any slot may move. */
  Distribution even() {
    boolean evacuates =
        holders.stream().anyMatch(holder -> holder.weight() == 0 && !holder.slots().isEmpty());
    if (evacuates || by == Measure.SLOTS || outcome().percentBefore() > EVEN_PERCENT) {
      balance(_ -> Role.GIVES_AND_TAKES);
    }
    Warnings.aboutBalance(outcome(), figures).forEach(draft::warn);
    return this;
  }

  /** Exactly these slots go to one shard. */
  Distribution gather(SlotSet slots, String shard) {
    int to = holders.stream().map(PlannedShard::id).toList().indexOf(shard);
    transfers =
        IntStream.range(0, holders.size())
            .filter(from -> from != to && holders.get(from).slots().intersects(slots))
            .mapToObj(from -> new Transfer(from, to, holders.get(from).slots().intersection(slots)))
            .toList();
    return this;
  }

  private Distribution balance(Function<PlannedShard, Role> roles) {
    List<Balancer.WeightedShard> shards = new ArrayList<>();
    for (PlannedShard holder : holders) {
      Role role = roles.apply(holder);
      if (by != Measure.SLOTS
          && !holder.slots().isEmpty()
          && !holder.facts().getFirst().isBaton()) {
        holder.requireAbleToMove(); // Its figures are unknown.
      }
      shards.add(
          new Balancer.WeightedShard(
              holder.slots(),
              holder.weight(),
              draft.isDrained(holder.primary()) ? Role.GIVES : role));
    }
    if (shards.stream().noneMatch(shard -> shard.weight() > 0 && shard.role() != Role.GIVES)) {
      throw Refusal.because(
          "no shard is left to take the slots; add a shard, undrain one, or give one a weight above"
              + " 0");
    }
    transfers =
        Balancer.plan(shards, slot -> by.of(figures.of(slot)), slot -> figures.of(slot).bytes());
    return this;
  }

  /** Adds the moves, and a wait until the whole cluster has heard of them. */
  void addMoves() {
    if (transfers.isEmpty()) {
      return;
    }
    long[] incoming = new long[holders.size()];
    Amount moved = Amount.NONE;
    Set<NodeRef> involved = new LinkedHashSet<>();
    for (Transfer transfer : transfers) {
      PlannedShard from = holders.get(transfer.from());
      PlannedShard to = holders.get(transfer.to());
      for (PlannedShard holder : List.of(from, to)) {
        holder.requireAbleToMove();
        draft.claim(holder);
        involved.add(holder.primary());
      }
      Amount amount = figures.of(transfer.slots());
      incoming[transfer.to()] += amount.bytes();
      moved = moved.plus(amount);
      Warnings.aboutDurability(from, to).ifPresent(draft::warn);
      cut(transfer.slots(), Math.min(MAX_MOVE_BYTES, to.maxMoveBytes()))
          .forEach(part -> draft.add(step(from, to, part)));
    }
    for (int i = 0; i < incoming.length; i++) {
      PlannedShard holder = holders.get(i);
      long evicted = holder.requireRoomForSlots(incoming[i]);
      if (evicted > 0) {
        draft.warn(
            "%s is at its maxmemory, and will evict about %s to take the slots"
                .formatted(holder.primary(), ByteSizes.format(evicted)));
      }
    }
    conclude(moved, involved);
  }

  /** For slots whose shard is lost and forgotten: their new owners just claim them. */
  void addAssignments() {
    Set<NodeRef> involved = new LinkedHashSet<>();
    for (Transfer transfer : transfers) {
      PlannedShard to = holders.get(transfer.to());
      RetryableException.unless(to.facts().getFirst().answers(), to.facts().getFirst().problem());
      draft.claim(to);
      involved.add(to.primary());
      draft.add(new Step.Assign(to.primary(), transfer.slots(), 0));
    }
    conclude(Amount.NONE, involved);
  }

  private void conclude(Amount moved, Set<NodeRef> involved) {
    draft.add(new Step.Agree(List.copyOf(involved), false));
    Plan.Balance outcome = outcome();
    draft.moves(moved, outcome);
    long voters = outcome.shards().stream().filter(shard -> shard.after().slots() > 0).count();
    if (voters < outcome.shards().stream().filter(shard -> shard.before().slots() > 0).count()) {
      Warnings.aboutVoters(voters).ifPresent(draft::warn);
    }
  }

  private Step step(PlannedShard from, PlannedShard to, SlotSet slots) {
    Amount amount = figures.of(slots);
    return new Step.Move(
        from.primary(), to.primary(), to.id(), slots, amount.keys(), amount.bytes());
  }

  private List<SlotSet> cut(SlotSet slots, long maxBytes) {
    List<SlotSet> parts = new ArrayList<>();
    BitSet part = new BitSet();
    long bytes = 0;
    for (int slot = slots.next(0); slot >= 0; slot = slots.next(slot + 1)) {
      part.set(slot);
      bytes += figures.of(slot).bytes();
      if (bytes >= maxBytes || slots.next(slot + 1) < 0) {
        parts.add(SlotSet.copyOf(part));
        part.clear();
        bytes = 0;
      }
    }
    return parts;
  }

  private Plan.Balance outcome() {
    List<SlotSet> after = new ArrayList<>(holders.stream().map(PlannedShard::slots).toList());
    for (Transfer transfer : transfers) {
      after.set(transfer.from(), after.get(transfer.from()).minus(transfer.slots()));
      after.set(transfer.to(), after.get(transfer.to()).union(transfer.slots()));
    }
    List<Plan.Share> shares = new ArrayList<>();
    for (int i = 0; i < holders.size(); i++) {
      PlannedShard holder = holders.get(i);
      shares.add(
          new Plan.Share(
              holder.primary(),
              holder.weight(),
              figures.of(holder.slots()),
              figures.of(after.get(i))));
    }
    return new Plan.Balance(
        by,
        furthestPercent(shares, Plan.Share::before),
        furthestPercent(shares, Plan.Share::after),
        shares);
  }

  private double furthestPercent(List<Plan.Share> shares, Function<Plan.Share, Amount> when) {
    double total = shares.stream().mapToLong(share -> by.of(when.apply(share))).sum();
    double weights = shares.stream().mapToDouble(Plan.Share::weight).sum();
    double furthest =
        shares.stream()
            .filter(share -> share.weight() > 0)
            .mapToDouble(
                share -> Math.abs(by.of(when.apply(share)) * weights / share.weight() / total - 1))
            .max()
            .orElse(0);
    return Math.round(furthest * 1000) / 10.0;
  }
}
