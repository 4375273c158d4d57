package io.baton.controller.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Addresses;
import io.baton.controller.model.Amount;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.plan.Planner.Proposal;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Plans the next job towards a stated standalone group. New nodes copy the primary before they
 * become members, and a primary that is to leave stays a member until it has handed over.
 */
record GroupConvergence(
    ControllerSession session,
    State state,
    Request.Apply wanted,
    Function<Request, CompletableFuture<Proposal>> planner) {
  CompletableFuture<Proposal> plan() {
    if (wanted.shards() != 1) {
      throw Refusal.because(
          "nodes without cluster-enabled yes make one shard, not %d", wanted.shards());
    } else if (state.group() == null && !state.nodes().isEmpty()) {
      throw Refusal.because(
          "this controller manages a cluster; give the group a name with --group");
    }
    return ControllerSession.forEach(
            wanted.nodes(),
            name -> GroupSurvey.ask(session.nodes(), GroupSurvey.refTo(Addresses.parse(name))))
        .thenCompose(
            listed -> {
              requireDistinct(listed);
              return primary(listed).thenCompose(primary -> converge(listed, primary));
            });
  }

  private static void requireDistinct(List<Report> listed) {
    Map<String, NodeRef> byRunId = new HashMap<>();
    for (Report report : listed) {
      RetryableException.unless(
          report.facts().answers(), report.facts().problem() + "; a group needs Baton nodes");
      NodeRef twin = byRunId.put(report.said().runId(), report.node());
      if (twin != null) {
        throw Refusal.invalid("%s and %s are the same node", twin, report.node());
      }
    }
  }

  /**
   * The group's, or else the first with data, or else the first. It has its name from the list, if
   * it is there.
   */
  private CompletableFuture<Report> primary(List<Report> listed) {
    if (state.group() == null) {
      return completedFuture(
          listed.stream()
              .filter(report -> report.facts().info().isPrimary())
              .min(Comparator.comparing(report -> report.facts().keys() == 0))
              .orElseGet(() -> founder(listed)));
    }
    return GroupSurvey.of(session, state)
        .thenApply(
            survey -> {
              Report leader =
                  survey
                      .leader()
                      .orElseThrow(
                          () -> Refusal.because("the group has no primary; wait for the failover"));
              return listed.stream()
                  .filter(report -> report.said().runId().equals(leader.said().runId()))
                  .findFirst()
                  .orElse(leader);
            });
  }

  private static Report founder(List<Report> listed) {
    for (Report report : listed) {
      if (!report.isBlankReplica() || report.facts().info().isFollowing()) {
        throw Refusal.because(
            "%s has a primary that is not named, or does not lead just now", report.node());
      }
    }
    return listed.getFirst();
  }

  private CompletableFuture<Proposal> converge(List<Report> listed, Report primary) {
    List<Report> replicas = listed.stream().filter(report -> !report.equals(primary)).toList();
    List<Step> first = new ArrayList<>();
    if (!primary.facts().info().isPrimary()) {
      first.add(new Step.Follow(primary.node(), null));
    }
    replicas.stream()
        .filter(replica -> !belongsTo(replica, primary))
        .forEach(replica -> attach(replica, primary).ifPresent(first::add));
    if (state.group() != null && !first.isEmpty()) {
      // A job of its own, since the group cannot fail over while its members are being changed.
      Plan copy = plan("copy the data of " + primary.node() + " to the new nodes", first);
      return completedFuture(proposal(copy.warning(List.of("a later job will make them members"))));
    }
    List<NodeRef> members =
        Stream.concat(Stream.of(primary), replicas.stream()).map(Report::node).toList();
    if (!first.isEmpty() || !Set.copyOf(members).equals(Set.copyOf(state.nodes()))) {
      List<String> leaving =
          state.nodes().stream()
              .filter(node -> !members.contains(node))
              .map(node -> node + " is no longer a member under that name")
              .toList();
      return new GroupAdoption(session, state)
          .enlist(primary, members, first)
          .thenApply(plan -> proposal(plan.warning(leaving)));
    } else if (!listed.contains(primary)) {
      return planner
          .apply(new Request.Switchover(primary.node().address().toString()))
          .thenApply(
              next ->
                  next.with(
                      next.plan().warning(List.of("a later job will remove " + primary.node()))));
    }
    return completedFuture(proposal(plan("keep the group as it is", List.of())));
  }

  private Plan plan(String summary, List<Step> steps) {
    return new Plan(session.newName(), summary, steps, List.of(), List.of(), Amount.NONE, null);
  }

  private static boolean belongsTo(Report node, Report primary) {
    return !node.said().group().isEmpty() && node.said().group().equals(primary.said().group());
  }

  /** Empty if the node is in step with the primary already. */
  private static Optional<Step> attach(Report node, Report primary) {
    InfoFields info = node.facts().info();
    if (node.facts().keys() > 0
        && !(info.isFollowing() && node.said().history().equals(primary.said().history()))) {
      throw Refusal.because(
          "%s is not empty: it has %,d keys that are not from %s; use an empty node",
          node.node(), node.facts().keys(), primary.node());
    } else if (!node.said().group().isEmpty()) {
      throw Refusal.because(
          "%s belongs to another group; take it out with REPLICAOF NO ONE", node.node());
    }
    return info.isFollowing() && info.primary().equals(Optional.of(primary.node().address()))
        ? Optional.empty()
        : Optional.of(new Step.Follow(node.node(), primary.node()));
  }

  private Proposal proposal(Plan plan) {
    return new Proposal(plan, null, state.lastJob());
  }
}
