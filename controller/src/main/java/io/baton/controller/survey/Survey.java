package io.baton.controller.survey;

import static java.util.Objects.requireNonNull;

import io.baton.controller.model.Job;
import io.baton.controller.model.Measure;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import io.baton.remote.topology.TopologyView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A view of the cluster, with what each of its members says about itself. */
public final class Survey {
  private final TopologyView view;
  private final Map<String, Facts> facts = new HashMap<>();
  private final SlotFigures figures = new SlotFigures();

  private Survey(TopologyView view) {
    this.view = view;
  }

  /** Asks every member. One that does not answer is noted as such. */
  public static CompletableFuture<Survey> of(ControllerSession session, TopologyView view) {
    var survey = new Survey(view);
    return ControllerSession.forEach(
            view.refs(),
            node ->
                Facts.gather(session.nodes(), node)
                    .thenApply(said -> survey.facts.put(node.id(), said) == null))
        .thenApply(_ -> survey);
  }

  /** Adds the figures of the slots on the Baton primaries that answer. */
  public CompletableFuture<Survey> withFigures(ControllerSession session, Measure by) {
    List<NodeView> primaries =
        view.members().stream()
            .filter(member -> facts(member).isBaton())
            .filter(member -> by == Measure.LOAD || facts(member).keys() > 0)
            .toList();
    return figures.gather(session, primaries, by == Measure.LOAD).thenApply(_ -> this);
  }

  public TopologyView view() {
    return view;
  }

  public Facts facts(NodeView member) {
    return requireNonNull(facts.get(member.id()));
  }

  /** Every slot is empty here until {@link #withFigures}. */
  public SlotFigures figures() {
    return figures;
  }

  /** What keeps the cluster from being healthy. */
  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    SlotSet unserved = SlotSet.ALL.minus(view.served());
    if (!unserved.isEmpty()) {
      problems.add("no shard serves the slots " + unserved);
    }
    for (NodeView member : view.members()) {
      if (!facts(member).answers()) {
        problems.add(facts(member).problem());
      } else if (health(member) == Status.Health.SYNCING) {
        problems.add("the replica " + member + " is not in sync with its primary");
      }
      facts(member).info().describeSyncProblem("the primary " + member).ifPresent(problems::add);
      facts(member).info().describeWriteError("the primary " + member).ifPresent(problems::add);
    }
    return problems;
  }

  public Status.Health health(NodeView member) {
    if (!facts(member).answers()) {
      return Status.Health.UNREACHABLE;
    }
    return member.isPrimary() || facts(member).info().isInSync()
        ? Status.Health.OK
        : Status.Health.SYNCING;
  }

  public Status status(State state) {
    List<Status.ShardStatus> shards = new ArrayList<>();
    for (ShardView shard : view.shards()) {
      List<Status.Node> nodes =
          shard.members().stream().map(member -> describe(member, state)).toList();
      shards.add(
          new Status.ShardStatus(shard.id(), shard.slots(), state.weight(shard.id()), nodes));
    }
    return new Status(
        shards,
        problems(),
        state.openJobs().stream().map(Job::summarize).toList(),
        state.policy(),
        false);
  }

  private Status.Node describe(NodeView member, State state) {
    Status.Role role =
        view.shardOf(member).primary().equals(member) ? Status.Role.PRIMARY : Status.Role.REPLICA;
    return facts(member).describe(member.ref(), role, member.isPrimary(), health(member), state);
  }
}
