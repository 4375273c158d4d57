package io.baton.controller.job;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Progress;
import io.baton.controller.model.Progress.Phase;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.NodeClient;
import io.baton.controller.survey.RetryableException;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step, as a series of turns. A turn reads the nodes' state and does what is still missing, so
 * it needs no record of what an earlier leader did. A turn that fails with a {@link
 * RetryableException} is repeated, up to a time limit.
 */
abstract sealed class StepRun permits MoveRun, NodeRun {
  private static final long PATIENCE_MILLIS = 120_000;
  private static final long MIN_RETRY_MILLIS = 5;
  private static final long MAX_RETRY_MILLIS = 1000;

  /**
   * The job that a step belongs to, and what the step runs with.
   *
   * @param command that of the job's proposal, or empty if another leader made that
   */
  record Context(
      ControllerSession session, Journal journal, Job job, int index, List<String> command) {
    Step step() {
      return job.plan().steps().get(index);
    }

    CompletableFuture<TopologyView> cluster() {
      return session.nodes().anyView(journal.state().nodes());
    }
  }

  final Context context;
  final NodeClient nodes;
  final Clock clock;

  /** The latest, whether logged or not. */
  Progress progress;

  private Runnable onEnd = () -> {};
  private long advancedMillis;
  private boolean stopping;
  private boolean ended;

  StepRun(Context context) {
    this.context = context;
    this.nodes = context.session.nodes();
    this.clock = context.session.clock();
    this.progress = context.job.progress().get(context.index);
    this.advancedMillis = clock.millis();
  }

  /** Gives the pause before the next turn, or fails with a {@link RetryableException}. */
  abstract CompletableFuture<Long> turn();

  /** The callback runs once the step's end is in the log. */
  final void start(Runnable whenEnded) {
    onEnd = whenEnded;
    if (progress.state() == Phase.RUNNING) {
      context.session.later(0, this::takeTurn);
    } else {
      context.session.log().info("Job {}: {}", context.job.id(), context.step().describe());
      var _ = log(progress.in(Phase.RUNNING, "")).thenRun(this::takeTurn);
    }
  }

  /** Asks the step to end as soon as that leaves nothing half done. */
  final void stop() {
    stopping = true;
  }

  final boolean isStopping() {
    return stopping;
  }

  final Progress progress() {
    return progress.in(Phase.RUNNING, progress.message());
  }

  final CompletableFuture<State> log(Progress next) {
    progress = next;
    return context.journal.append(new Entry.Stepped(context.job.id(), context.index, next));
  }

  /** The last turn returns this. */
  final CompletableFuture<Long> end(Phase phase, String message) {
    ended = true;
    return log(progress.in(phase, message)).thenRun(onEnd).thenApply(_ -> 0L);
  }

  /** The nodes that have not failed in the shards of these. */
  static List<NodeRef> runningMembers(TopologyView view, NodeView... ofShards) {
    return view.members().stream()
        .filter(node -> !node.failed())
        .filter(node -> Stream.of(ofShards).anyMatch(other -> other.shard().equals(node.shard())))
        .map(NodeView::ref)
        .toList();
  }

  private void takeTurn() {
    var _ = completedFuture(true).thenCompose(_ -> turn()).whenComplete(this::turnEnded);
  }

  private void turnEnded(@Nullable Long pauseMillis, @Nullable Throwable failure) {
    Throwable cause = failure == null ? null : RetryableException.unwrap(failure);
    if (cause != null && !(cause instanceof RetryableException)) {
      context.session.log().error("Job {} met a fault in the controller", context.job.id(), cause);
    }
    if (ended) {
      return;
    }
    if (cause == null) {
      advancedMillis = clock.millis();
      context.session.later(requireNonNull(pauseMillis), this::takeTurn);
      return;
    }
    long stuckMillis = clock.millis() - advancedMillis;
    progress =
        progress.in(
            Phase.RUNNING,
            cause instanceof RetryableException retryable ? retryable.reason() : cause.toString());
    if (stuckMillis > PATIENCE_MILLIS) {
      var _ = end(Phase.FAILED, "after " + PATIENCE_MILLIS / 1000 + " s, " + progress.message());
    } else {
      context.session.later(
          Math.clamp(stuckMillis / 4, MIN_RETRY_MILLIS, MAX_RETRY_MILLIS), this::takeTurn);
    }
  }
}
