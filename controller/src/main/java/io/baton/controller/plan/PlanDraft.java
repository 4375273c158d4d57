package io.baton.controller.plan;

import io.baton.controller.model.Amount;
import io.baton.controller.model.OpenMove;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.Facts;
import io.baton.controller.survey.Survey;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import io.baton.remote.topology.TopologyView;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A plan for the managed cluster while it is being put together, and what it is made from. */
final class PlanDraft {
  final State state;
  final Survey survey;
  final TopologyView view;
  final NamedNodes names;

  private final List<Step> steps = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Set<String> claims = new TreeSet<>();
  private final Set<String> drained;
  private String summary = "";
  private Amount moved = Amount.NONE;
  private Plan.@Nullable Balance balance;

  PlanDraft(State state, Survey survey, NamedNodes names) {
    this.state = state;
    this.survey = survey;
    this.view = survey.view();
    this.names = names;
    this.drained = new TreeSet<>(state.drained());
  }

  void summarize(String text) {
    summary = text;
  }

  void add(Step step) {
    steps.add(step);
  }

  void warn(String warning) {
    warnings.add(warning);
  }

  void moves(Amount amount, Plan.Balance result) {
    moved = amount;
    balance = result;
  }

  ShardView shardOf(String name) {
    return view.shardOf(names.member(name));
  }

  Facts facts(NodeView member) {
    return survey.facts(member);
  }

  boolean isDrained(NodeRef node) {
    return drained.contains(node.id());
  }

  /** For the rest of the plan, the node no longer counts as drained. */
  void putInService(NodeRef node) {
    drained.remove(node.id());
  }

  PlannedShard holder(ShardView shard) {
    return new PlannedShard(
        shard.id(),
        shard.refs(),
        shard.members().stream().map(this::facts).toList(),
        shard.slots(),
        state.weight(shard.id()));
  }

  /** Reserves a shard for this plan. It must not be in a move that somebody else drives. */
  void claim(PlannedShard shard) {
    claims.add(shard.id());
    shard.nodes().forEach(this::claim);
    for (OpenMove move : shard.facts().getFirst().moves()) {
      if (!move.startedByAController()) {
        throw new Refusal(
            Refusal.Code.CONFLICT,
            "%s is in the slot move %s; wait for that, or send its source CLUSTER CANCELSLOTMIGRATIONS"
                .formatted(shard.primary(), move.name()));
      }
    }
  }

  void claim(NodeRef node) {
    claims.add(node.id());
  }

  /** A node that is to join: a new one, or a member without work, as a cancelled job leaves it. */
  NamedNodes.Newcomer newcomer(String name) {
    if (!names.isMember(name)) {
      return names.newcomer(name);
    }
    NodeView member = names.member(name);
    if (!facts(member).answers()) {
      throw Refusal.because(
          "%s is the address of a member, but %s; remove that member with `baton cluster"
              + " remove-node` first",
          name, facts(member).problem());
    }
    if (!view.shardOf(member).slots().isEmpty()) {
      throw Refusal.because(
          "%s already belongs to a shard of this cluster that serves slots; to even the shards out,"
              + " use `baton cluster rebalance`",
          name);
    }
    return new NamedNodes.Newcomer(member, facts(member));
  }

  /** Takes nodes out. Those that answer are reset only once clients have stopped coming. */
  void retire(List<NodeView> members, boolean servesReads) {
    List<NodeRef> alive =
        members.stream().filter(member -> facts(member).answers()).map(NodeView::ref).toList();
    var forget = new Step.Forget(members.stream().map(NodeView::ref).toList());
    // Clients stop using a shard once it has no slots, but a replica only once the cluster no
    // longer lists it.
    if (servesReads) {
      add(forget);
    }
    if (!alive.isEmpty()) {
      add(new Step.Linger(alive));
    }
    if (!servesReads) {
      add(forget);
    }
    alive.forEach(node -> add(new Step.Reset(node)));
    for (NodeView member : view.members()) {
      if (!facts(member).answers()) {
        warn(
            members.contains(member)
                ? member
                    + " does not answer and cannot be reset; empty its directory before starting it"
                    + " again"
                : member
                    + " does not answer, and may still list the removed nodes when it returns");
      }
    }
  }

  Plan finish(String id) {
    return new Plan(id, summary, steps, List.copyOf(warnings), List.copyOf(claims), moved, balance);
  }
}
