package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Job;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Policy;
import io.baton.controller.model.State;
import io.baton.controller.plan.Planner;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts a rebalance when the policy calls for one. */
final class AutoBalancer {
  private static final long TICK_MILLIS = 1000;
  private static final long MAX_INTERVAL_MILLIS = 30_000;

  /** Below these, differences between shards are noise, and not worth a move. */
  private static final Amount WORTH_BALANCING = new Amount(0, 1000, 1 << 20, 50_000);

  private final ControllerSession session;
  private final Journal journal;
  private final Planner planner;
  private final Function<Planner.Proposal, CompletableFuture<Job>> starter;
  private long checkedMillis;
  private boolean unevenBefore;
  private String lastProblem = "";

  AutoBalancer(
      ControllerSession session,
      Journal journal,
      Planner planner,
      Function<Planner.Proposal, CompletableFuture<Job>> starter) {
    this.session = session;
    this.journal = journal;
    this.planner = planner;
    this.starter = starter;
    this.checkedMillis = session.clock().millis();
  }

  void start() {
    session.later(TICK_MILLIS, this::tick);
  }

  private void tick() {
    State state = journal.state();
    long intervalMillis = Math.min(MAX_INTERVAL_MILLIS, state.policy().cooldownSeconds() * 1000L);
    if (!mayAct(state)) {
      unevenBefore = false;
    } else if (session.clock().millis() - checkedMillis >= intervalMillis) {
      checkedMillis = session.clock().millis();
      var _ =
          planner
              .planAutomatically(state)
              .thenCompose(this::consider)
              .whenComplete((_, failure) -> checked(failure));
      return;
    }
    start();
  }

  private boolean mayAct(State state) {
    long quietSince = session.clock().wallMillis() - state.policy().cooldownSeconds() * 1000L;
    return state.policy().enabled()
        && state.group() == null
        && state.jobs().stream()
            .noneMatch(
                job -> job.isOpen() || (job.plan().movesSlots() && job.endedMillis() > quietSince));
  }

  /**
   * Rebalances only if the cluster is uneven at two checks in a row, so that a short burst moves
   * nothing.
   */
  private CompletableFuture<Boolean> consider(Planner.Proposal proposal) {
    Plan.Balance balance = proposal.plan().balance();
    boolean confirmed = unevenBefore;
    unevenBefore = balance != null && isWorthwhile(balance, journal.state().policy());
    return unevenBefore && confirmed && mayAct(journal.state())
        ? starter.apply(proposal).thenApply(_ -> true)
        : completedFuture(false);
  }

  /** A plan that gains little, as when one slot is to blame, would be repeated for ever. */
  private static boolean isWorthwhile(Plan.Balance balance, Policy policy) {
    Measure by = policy.by();
    return balance.by() == by
        && balance.shards().stream()
            .anyMatch(shard -> by.of(shard.before()) > by.of(WORTH_BALANCING))
        && balance.percentBefore() > policy.thresholdPercent()
        && balance.percentBefore() - balance.percentAfter() >= policy.thresholdPercent() / 2.0;
  }

  private void checked(@Nullable Throwable failure) {
    String problem =
        failure == null ? "" : String.valueOf(RetryableException.unwrap(failure).getMessage());
    if (!problem.isEmpty() && !problem.equals(lastProblem)) {
      session.log().warn("Cannot rebalance automatically: {}", problem);
    }
    lastProblem = problem;
    start();
  }
}
