package io.baton.controller.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.function.Predicate.not;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Plan;
import io.baton.controller.model.StandaloneGroup;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Plans the adoption of a standalone primary and the replicas that are connected to it. */
record GroupAdoption(ControllerSession session, State state) {
  /** How far a chain of replicas is followed to its primary. */
  private static final int MAX_HOPS = 8;

  CompletableFuture<Plan> plan(Endpoint anyNode) {
    return primaryOf(anyNode, MAX_HOPS).thenCompose(this::adopt);
  }

  private CompletableFuture<Report> primaryOf(Endpoint address, int hopsLeft) {
    return GroupSurvey.ask(session.nodes(), GroupSurvey.refTo(address))
        .thenCompose(
            report -> {
              RetryableException.unless(
                  report.facts().answers(),
                  report.facts().problem() + "; a group needs Baton nodes");
              InfoFields info = report.facts().info();
              if (info.isPrimary()) {
                return completedFuture(report);
              }
              RetryableException.unless(
                  hopsLeft > 0 && info.isFollowing(), address + " is not in step with a primary");
              return primaryOf(info.primary().orElseThrow(), hopsLeft - 1);
            });
  }

  private CompletableFuture<Plan> adopt(Report primary) {
    List<NodeRef> nodes = new ArrayList<>(List.of(primary.node()));
    List<String> warnings = new ArrayList<>();
    primary
        .facts()
        .info()
        .replicas()
        .forEach(
            (address, runId) -> {
              if (runId.isEmpty()) {
                warnings.add("the replica " + address + " is not a Baton node, and is left out");
              } else {
                nodes.add(GroupSurvey.refTo(address));
              }
            });
    if (nodes.size() == 1) {
      warnings.add(primary.node() + " has no replica that could take over");
    }
    state.nodes().stream()
        .filter(known -> !nodes.contains(known))
        .forEach(
            known ->
                warnings.add(known + " is not connected to the primary, and is no longer managed"));

    return enlist(primary, nodes, List.of()).thenApply(plan -> plan.warning(warnings));
  }

  /**
   * Makes these the members, after some first steps. New ones get the others' settings and users.
   *
   * @param nodes begins with the primary
   */
  CompletableFuture<Plan> enlist(Report primary, List<NodeRef> nodes, List<Step> first) {
    GroupStatus status = primary.said();
    var group =
        new StandaloneGroup(
            status.group().isEmpty() ? session.newName() : status.group(), status.epoch() + 1);
    List<Step> steps = new ArrayList<>(first);
    steps.addAll(
        List.of(
            new Step.Enlist(nodes, group),
            new Step.Manage(nodes, group),
            new Step.Agree(nodes, true)));
    var plan =
        new Plan(
            session.newName(),
            "adopt the group of " + primary.node(),
            steps,
            List.of(),
            List.of(),
            Amount.NONE,
            null);
    List<NodeRef> newcomers = nodes.stream().filter(not(state.nodes()::contains)).toList();
    return nodes.stream()
        .filter(state.nodes()::contains)
        .findFirst()
        .map(member -> new Logins(session, state).copyTo(newcomers, member, plan, steps.size()))
        .orElseGet(() -> completedFuture(plan));
  }
}
