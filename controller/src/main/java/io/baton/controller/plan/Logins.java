package io.baton.controller.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Shared;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.Configurations;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.NodeUsers;
import io.baton.remote.topology.NodeRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Sees to it that clients can log in to the nodes which a plan sends them to. */
record Logins(ControllerSession session, State state) {
  /** Refuses a switchover to a replica that would turn its primary's clients away. */
  CompletableFuture<Plan> requireOnSuccessor(Plan plan, UnaryOperator<NodeRef> primaryOf) {
    NodeRef successor =
        plan.steps().stream()
            .filter(Step.Promote.class::isInstance)
            .map(step -> ((Step.Promote) step).node())
            .findFirst()
            .orElse(null);
    if (successor == null) {
      return completedFuture(plan);
    }
    NodeRef primary = primaryOf.apply(successor);
    return users(primary)
        .thenCombine(
            users(successor),
            (own, other) -> {
              List<String> lockedOut =
                  own.isPresent() && other.isPresent()
                      ? own.get().lockedOutOf(other.get())
                      : List.of();
              if (!lockedOut.isEmpty()) {
                throw Refusal.because(
                    "%s cannot take over: %s of %s could not log in there; run `baton cluster acl"
                        + " sync %s` first",
                    successor, new Shared(List.of(), lockedOut), primary, primary);
              }
              return plan;
            });
  }

  /**
   * Gives nodes that join what has been changed on all the others, and the users that they lack.
   *
   * @param index where among the plan's steps
   */
  CompletableFuture<Plan> copyTo(List<NodeRef> newcomers, NodeRef member, Plan plan, int index) {
    return users(member)
        .thenCombine(
            ControllerSession.forEach(newcomers, this::users),
            (own, others) -> {
              List<String> lacking =
                  own.stream()
                      .flatMap(users -> users.rules().keySet().stream())
                      .filter(
                          name ->
                              others.stream()
                                  .flatMap(Optional::stream)
                                  .anyMatch(other -> !other.rules().containsKey(name)))
                      .toList();
              Shared names = state.sharedNames().plus(new Shared(List.of(), lacking));
              if (names.isEmpty() || newcomers.isEmpty()) {
                return plan;
              }
              List<Step> steps = new ArrayList<>(plan.steps());
              steps.add(index, new Step.Copy(member, newcomers, names));
              return plan.withSteps(steps);
            });
  }

  /** A node may have renamed ACL. */
  private CompletableFuture<Optional<NodeUsers>> users(NodeRef node) {
    return RetryableException.tolerate(Configurations.users(session.nodes(), node));
  }
}
