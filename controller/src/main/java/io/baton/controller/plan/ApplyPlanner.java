package io.baton.controller.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Addresses;
import io.baton.controller.model.Amount;
import io.baton.controller.model.Job;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.plan.Planner.Proposal;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.controller.survey.Survey;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** Plans the next job towards a stated cluster or group. Its warnings name the jobs that follow. */
record ApplyPlanner(
    ControllerSession session,
    State state,
    Request.Apply wanted,
    Function<Request, CompletableFuture<Proposal>> planner) {
  CompletableFuture<Proposal> plan() {
    return ControllerSession.forEach(wanted.nodes(), this::isClustered)
        .thenCompose(
            clustered -> {
              if (!clustered.contains(true)) {
                return new GroupConvergence(session, state, wanted, planner).plan();
              } else if (clustered.contains(false)) {
                throw Refusal.because(
                    "%s has cluster-enabled yes, and %s has not",
                    wanted.nodes().get(clustered.indexOf(true)),
                    wanted.nodes().get(clustered.indexOf(false)));
              } else if (state.group() != null) {
                throw Refusal.because(
                    "this controller manages a standalone group, and these are nodes of a cluster");
              }
              return NamedNodes.resolve(session, wanted.nodes(), null)
                  .thenCompose(this::planCluster);
            });
  }

  private CompletableFuture<Boolean> isClustered(String node) {
    return session
        .nodes()
        .info(Addresses.parse(node), "INFO", "cluster")
        .thenApply(info -> info.number("cluster_enabled") == 1);
  }

  private CompletableFuture<Proposal> planCluster(NamedNodes names) {
    if (cutShort(Plan::founds).filter(plan -> plan.has(Step.Assign.class)).isPresent()) {
      return create();
    }
    return RetryableException.tolerate(session.nodes().anyView(state.nodes()))
        .thenCompose(
            managed -> managed.map(view -> converge(view, names)).orElseGet(() -> found(names)));
  }

  /** A managed cluster that is silent is not given up, but its nodes may have new addresses. */
  private CompletableFuture<Proposal> found(NamedNodes names) {
    Optional<String> serving =
        wanted.nodes().stream().filter(name -> !names.viewOf(name).served().isEmpty()).findFirst();
    if (!state.nodes().isEmpty()
        && serving
            .map(names::viewOf)
            .filter(
                view -> state.nodes().stream().anyMatch(node -> view.member(node.id()).isPresent()))
            .isEmpty()) {
      throw Refusal.because(
          "no node of the cluster that this controller manages answers; to give it up, use `baton"
              + " cluster create` or `adopt`");
    }
    serving.ifPresent(name -> requireUsable(names.viewOf(name), names));
    return serving.map(name -> planner.apply(new Request.Adopt(name))).orElseGet(this::create);
  }

  /** Every name must lead to a node of its own, which is a member or empty. */
  private void requireUsable(TopologyView cluster, NamedNodes names) {
    Map<String, String> byId = new HashMap<>();
    for (String name : wanted.nodes()) {
      String id = names.viewOf(name).myself().id();
      String twin = byId.put(id, name);
      if (twin != null) {
        throw Refusal.invalid("%s and %s are the same node", twin, name);
      } else if (cluster.member(id).isEmpty()) {
        var _ = names.newcomer(name);
      }
    }
  }

  private CompletableFuture<Proposal> create() {
    return planner.apply(new Request.Create(wanted.nodes(), wanted.replicas()));
  }

  private CompletableFuture<Proposal> converge(TopologyView view, NamedNodes names) {
    requireUsable(view, names);
    List<NodeRef> renamed = renamed(view, names);
    if (!renamed.equals(view.refs())) {
      return proposal(
          "know the nodes by their new names", List.of(new Step.Manage(renamed, null)), view);
    }
    return Survey.of(session, view)
        .thenCompose(
            survey -> {
              List<Convergence.Stage> stages = new Convergence(wanted, survey, names).stages();
              if (stages.isEmpty()) {
                return cutShort(Plan::movesSlots).isPresent()
                    ? planner.apply(new Request.Rebalance(null, null))
                    : proposal("keep the cluster as it is", List.of(), view);
              }
              List<String> later =
                  stages.stream()
                      .skip(1)
                      .map(stage -> "a later job will " + stage.summary())
                      .toList();
              return planner
                  .apply(stages.getFirst().request())
                  .thenApply(first -> first.with(first.plan().warning(later)));
            });
  }

  /** The members, with the host names that the request has for them, or without those it drops. */
  private List<NodeRef> renamed(TopologyView view, NamedNodes names) {
    Map<String, Endpoint> given = new HashMap<>();
    wanted
        .nodes()
        .forEach(name -> given.put(names.viewOf(name).myself().id(), Addresses.parse(name)));
    return view.members().stream()
        .map(
            member -> {
              Endpoint address = given.getOrDefault(member.id(), member.address());
              return member.ref().at(address.isName() ? address : member.listedAt());
            })
        .toList();
  }

  private CompletableFuture<Proposal> proposal(
      String summary, List<Step> steps, TopologyView view) {
    var plan = new Plan(session.newName(), summary, steps, List.of(), List.of(), Amount.NONE, null);
    return completedFuture(new Proposal(plan, view, state.lastJob()));
  }

  /** The latest plan of a kind, if its job has failed or was cancelled. */
  private Optional<Plan> cutShort(Predicate<Plan> kind) {
    return state.jobs().reversed().stream()
        .filter(job -> kind.test(job.plan()))
        .findFirst()
        .filter(job -> job.state() != Job.Phase.SUCCEEDED)
        .map(Job::plan);
  }
}
