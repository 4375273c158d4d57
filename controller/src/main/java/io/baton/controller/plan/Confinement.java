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
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps work off machines that are about to go. After an {@code ifRemoving} request, whoever sent
 * it takes the other machines away, while an {@code apply} of an earlier file may still be running.
 * So for a while that may name none of them.
 */
record Confinement(ControllerSession session, State state, Request.Apply wanted) {
  /** Counts from the end of the job. At least half is left when a request has no more to do. */
  private static final long MILLIS = 120_000;

  /** The nodes that may be named, and for how much longer. */
  private record Term(long job, List<Endpoint> nodes, long millisLeft) {}

  void requireAdmitted() {
    Term term = term().orElse(null);
    if (term != null) {
      for (Endpoint node : named()) {
        if (!term.nodes.contains(node)) {
          throw Refusal.because(
              "%s may be about to go, since job %d was run with --if-removing and without it; try"
                  + " again in %d s",
              node, term.job, Math.ceilDiv(term.millisLeft, 1000));
        }
      }
    }
  }

  /** The next job of an {@code ifRemoving} request, given how to plan without that condition. */
  CompletableFuture<Proposal> plan(Supplier<CompletableFuture<Proposal>> converge) {
    if (!state.openJobs().isEmpty()) {
      throw Refusal.because(
          "job %d is running, and may be adding or removing nodes; wait for it",
          state.openJobs().getFirst().id());
    }
    return members()
        .thenCompose(
            members -> members.filter(this::areNamed).isPresent() ? keep() : converge.get())
        .thenApply(next -> next.plan().steps().isEmpty() && isFresh() ? next : confine(next));
  }

  /** Empty if nothing is managed, or no node answers. */
  private CompletableFuture<Optional<List<NodeRef>>> members() {
    return state.group() != null
        ? completedFuture(Optional.of(state.nodes()))
        : RetryableException.tolerate(
            session.nodes().anyView(state.nodes()).thenApply(TopologyView::refs));
  }

  private boolean areNamed(List<NodeRef> members) {
    return Set.copyOf(named()).containsAll(members.stream().map(NodeRef::address).toList());
  }

  private CompletableFuture<Proposal> keep() {
    var plan =
        new Plan(
            session.newName(),
            "remove no node",
            List.of(),
            List.of(),
            List.of(),
            Amount.NONE,
            null);
    return completedFuture(new Proposal(plan, null, state.lastJob()));
  }

  private Proposal confine(Proposal next) {
    List<Step> steps =
        Stream.concat(Stream.of(new Step.Confine(named())), next.plan().steps().stream()).toList();
    return next.with(next.plan().withSteps(steps));
  }

  private boolean isFresh() {
    return term()
        .filter(term -> term.nodes.equals(named()) && term.millisLeft >= MILLIS / 2)
        .isPresent();
  }

  private Optional<Term> term() {
    for (Job job : state.jobs().reversed()) {
      if (job.plan().has(Step.Confine.class)) {
        var step = (Step.Confine) job.plan().steps().getFirst();
        long passed = job.isOpen() ? 0 : session.clock().wallMillis() - job.endedMillis();
        return Optional.of(new Term(job.id(), step.nodes(), MILLIS - passed))
            .filter(term -> term.millisLeft > 0);
      }
    }
    return Optional.empty();
  }

  private List<Endpoint> named() {
    return wanted.nodes().stream().map(Addresses::parse).toList();
  }
}
