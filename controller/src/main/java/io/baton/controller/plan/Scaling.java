package io.baton.controller.plan;

import static java.util.Objects.requireNonNullElse;

import io.baton.controller.model.Measure;
import io.baton.controller.model.Policy;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Step;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Plans the requests that are about where slots are. */
final class Scaling {
  private final PlanDraft draft;

  Scaling(PlanDraft draft) {
    this.draft = draft;
  }

  /** The first node is the primary. */
  void addShard(List<String> names, Measure by) {
    List<NamedNodes.Newcomer> nodes = names.stream().map(draft::newcomer).toList();
    NamedNodes.requireDistinct(nodes);
    List<NodeRef> refs = nodes.stream().map(NamedNodes.Newcomer::ref).toList();
    NodeRef primary = refs.getFirst();
    String id = draft.names.shardOf(names.getFirst());
    if (draft.names.isMember(names.getFirst())
        && !draft.names.member(names.getFirst()).isPrimary()) {
      throw Refusal.because("%s is a replica; name its primary first", primary);
    }
    requireInService(primary);
    draft.summarize("add the shard of " + primary);
    draft.add(new Step.Join(refs));
    refs.stream().skip(1).forEach(replica -> draft.add(new Step.Replicate(replica, primary)));
    draft.add(new Step.Agree(refs, true));
    Warnings.aboutSites(List.of(nodes.stream().map(NamedNodes.Newcomer::site).toList()))
        .ifPresent(draft::warn);

    var added =
        new PlannedShard(
            id,
            refs,
            nodes.stream().map(NamedNodes.Newcomer::facts).toList(),
            SlotSet.EMPTY,
            draft.state.weight(id));
    draft.claim(added);
    fill(added, by);
  }

  /** Gives a shard without slots its share. Others without slots are not counted. */
  void fill(PlannedShard shard, Measure by) {
    List<PlannedShard> holders = Distribution.holders(draft);
    holders.removeIf(holder -> holder.slots().isEmpty() || holder.weight() == 0);
    holders.add(shard);
    new Distribution(draft, holders, by).fill(shard.id()).addMoves();
  }

  void removeShard(String name, Measure by, boolean lost) {
    ShardView shard = draft.shardOf(name);
    draft.summarize("remove " + shard);
    draft.claim(draft.holder(shard));
    if (lost) {
      giveUp(shard);
      return;
    }
    if (!shard.slots().isEmpty()) {
      Distribution.empty(draft, shard, by).addMoves();
    }
    draft.retire(shard.members(), false);
  }

  private void giveUp(ShardView shard) {
    for (NodeView member : shard.members()) {
      if (draft.facts(member).answers()) {
        throw Refusal.because("%s is not lost: %s answers", shard, member);
      }
    }
    draft.warn(
        "THE DATA OF "
            + shard.slots().size()
            + " SLOTS IS GIVEN UP: they start empty on other shards");
    draft.retire(shard.members(), false);
    if (!shard.slots().isEmpty()) {
      Distribution.empty(draft, shard, Measure.SLOTS).addAssignments();
    }
  }

  void move(SlotSet slots, String name) {
    ShardView target = draft.shardOf(name);
    SlotSet unserved = slots.minus(draft.view.served());
    if (!unserved.isEmpty()) {
      throw Refusal.because(
          "no shard serves the slots %s; give them to one with CLUSTER ADDSLOTSRANGE", unserved);
    }
    requireInService(target.primary().ref());
    draft.summarize(
        "move "
            + slots.size()
            + (slots.size() == 1 ? " slot to " : " slots to ")
            + target.primary());
    new Distribution(draft, Distribution.holders(draft), Measure.SLOTS)
        .gather(slots, target.id())
        .addMoves();
  }

  void rebalance(Measure by, Map<String, Double> weights) {
    Map<String, Double> byShard = new HashMap<>();
    weights.forEach(
        (name, weight) -> {
          ShardView shard = draft.shardOf(name);
          if (byShard.put(shard.id(), weight) != null) {
            throw Refusal.invalid("%s is given two weights", shard);
          }
          if (weight != draft.state.weight(shard.id())) {
            draft.add(new Step.Weigh(shard.primary().ref(), shard.id(), weight));
          }
        });
    List<PlannedShard> holders = Distribution.holders(draft);
    holders.replaceAll(
        holder -> holder.weighing(byShard.getOrDefault(holder.id(), holder.weight())));
    draft.summarize("rebalance by " + by);
    new Distribution(draft, holders, by).even().addMoves();
  }

  void rebalanceAutomatically(Measure by) {
    List<PlannedShard> holders = Distribution.holders(draft);
    holders.removeIf(holder -> holder.slots().isEmpty());
    draft.summarize("rebalance by " + by + ", automatically");
    new Distribution(draft, holders, by).even().addMoves();
  }

  void automate(Request.AutoRebalance request) {
    Policy old = draft.state.policy();
    var policy =
        new Policy(
            request.enabled(),
            requireNonNullElse(request.by(), old.by()),
            requireNonNullElse(request.thresholdPercent(), old.thresholdPercent()),
            requireNonNullElse(request.cooldownSeconds(), old.cooldownSeconds()));
    draft.summarize("turn automatic rebalancing " + (policy.enabled() ? "on" : "off"));
    if (!policy.equals(old)) {
      draft.add(new Step.Automate(policy));
    }
  }

  private void requireInService(NodeRef primary) {
    if (draft.isDrained(primary)) {
      throw Refusal.because("%s is drained; use `baton cluster undrain` first", primary);
    }
  }
}
