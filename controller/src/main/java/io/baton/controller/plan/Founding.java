package io.baton.controller.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Job;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.Survey;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.TopologyView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Plans the creation of a new cluster, or the adoption of an existing one. */
final class Founding {
  private final ControllerSession session;
  private final State state;
  private final @Nullable TopologyView managed;
  private final NamedNodes names;
  private final List<Step> steps = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  /** {@code managed} is null if the controller has no cluster, or none that answers. */
  Founding(
      ControllerSession session, State state, @Nullable TopologyView managed, NamedNodes names) {
    this.session = session;
    this.state = state;
    this.managed = managed;
    this.names = names;
  }

  CompletableFuture<Plan> plan(Request request) {
    if (managed == null && !state.nodes().isEmpty()) {
      warnings.add(
          "no node of the cluster that this controller managed answers, so it gives that up");
    }
    return request instanceof Request.Create create
        ? completedFuture(create(create))
        : Survey.of(session, names.viewOf(request.named().getFirst())).thenApply(this::adopt);
  }

  private Plan adopt(Survey survey) {
    TopologyView view = survey.view();
    if (view.served().isEmpty()) {
      throw Refusal.because(
          "%s is in no cluster that serves slots; use `baton cluster create`", view.myself());
    }
    if (managed != null && managed.member(view.myself().id()).isEmpty()) {
      throw taken(managed);
    }
    warnings.addAll(survey.problems());
    view.members().stream()
        .filter(member -> survey.facts(member).answers() && !survey.facts(member).isBaton())
        .forEach(
            member ->
                warnings.add(
                    member + " is not a Baton node, so its shard's slots cannot be moved"));
    steps.add(
        new Step.Manage(
            view.withNamesOf(managed == null ? List.of() : state.nodes()).refs(), null));
    return finish("adopt the cluster of " + view.myself());
  }

  private Plan create(Request.Create request) {
    Optional<Plan> unfinished = unfinished(request.nodes());
    if (unfinished.isPresent()) {
      steps.addAll(unfinished.get().steps());
      warnings.add("an earlier job began to create this cluster, and this one finishes its plan");
      return finish(unfinished.get().summary());
    }
    List<NamedNodes.Newcomer> nodes = request.nodes().stream().map(names::newcomer).toList();
    NamedNodes.requireDistinct(nodes);
    if (managed != null) {
      throw taken(managed);
    }
    int count = nodes.size() / (1 + request.replicas());
    List<List<NamedNodes.Newcomer>> shards =
        Placement.arrange(nodes.stream().map(NamedNodes.Newcomer::site).toList(), count).stream()
            .map(shard -> shard.stream().map(nodes::get).toList())
            .toList();
    form(shards, nodes.stream().map(NamedNodes.Newcomer::ref).toList());
    Warnings.aboutVoters(count).ifPresent(warnings::add);
    Warnings.aboutSites(
            shards.stream()
                .map(shard -> shard.stream().map(NamedNodes.Newcomer::site).toList())
                .toList())
        .ifPresent(warnings::add);
    return finish("create a cluster of " + count + (count == 1 ? " shard" : " shards"));
  }

  private void form(List<List<NamedNodes.Newcomer>> shards, List<NodeRef> all) {
    for (int i = 0; i < shards.size(); i++) {
      SlotSet slots =
          SlotSet.range(
              i * KeySlot.COUNT / shards.size(), (i + 1) * KeySlot.COUNT / shards.size() - 1);
      steps.add(new Step.Assign(shards.get(i).getFirst().ref(), slots, i + 1));
    }
    steps.add(new Step.Manage(all, null));
    steps.add(new Step.Join(all));
    for (List<NamedNodes.Newcomer> shard : shards) {
      shard.stream()
          .skip(1)
          .forEach(node -> steps.add(new Step.Replicate(node.ref(), shard.getFirst().ref())));
    }
    steps.add(new Step.Agree(all, true));
  }

  /** The plan of the last job, if that was to create a cluster of the same nodes and did not. */
  private Optional<Plan> unfinished(List<String> named) {
    List<String> ids =
        named.stream().map(name -> names.viewOf(name).myself().id()).sorted().toList();
    return state
        .job(state.lastJob())
        .filter(job -> job.state() != Job.Phase.SUCCEEDED && job.plan().founds())
        .map(Job::plan)
        .filter(
            plan ->
                plan.steps().getLast() instanceof Step.Agree all
                    && all.nodes().stream().map(NodeRef::id).sorted().toList().equals(ids));
  }

  static Refusal taken(TopologyView managed) {
    return Refusal.because(
        "this controller already manages the cluster of %s; grow that with `baton cluster"
            + " add-shard`, or start another controller with its own --dir and --port",
        managed.myself());
  }

  private Plan finish(String summary) {
    return new Plan(session.newName(), summary, steps, warnings, List.of(), Amount.NONE, null);
  }
}
