package io.baton.controller.job;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.cluster.move.MoveDriver;
import io.baton.controller.model.Progress.Attempt;
import io.baton.controller.model.Progress.Phase;
import io.baton.controller.model.Step;
import io.baton.controller.survey.MoveReport;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.remote.KnownError;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Gets a step's slots to their new shard. Each attempt is one job on the nodes, whose name is
 * logged before they hear it, so a new leader finds it and drives it on. If the nodes roll an
 * attempt back or have never heard of it, another begins under a new name.
 */
final class MoveRun extends StepRun implements MoveDriver.Orders {
  private static final int MAX_FAILURES = 4;
  private static final long FIRST_BACKOFF_MILLIS = 250;
  private static final long COPY_POLL_MILLIS = 50;
  private static final long HANDOVER_POLL_MILLIS = 5;

  /**
   * A move that makes no progress for this long, as while a node saves a large file, is reported as
   * stuck.
   */
  private static final long STALL_LIMIT_MILLIS = 600_000;

  private final Step.Move step;
  private MoveDriver driver;
  private boolean targetWasTold;
  private String lastSeen = "";
  private long lastProgressMillis;

  /** What the driver ordered in this turn. */
  private CompletableFuture<?> order = completedFuture(true);

  MoveRun(Context context, Step.Move step) {
    super(context);
    this.step = step;
    this.driver = new MoveDriver(clock, context.session().random(), this);
  }

  @Override
  CompletableFuture<Long> turn() {
    if (progress.attempt() == null) {
      return begin();
    }
    return RetryableException.recover(report(attempt().source()), this::reportWithoutSource)
        .thenCompose(report -> report.map(this::react).orElseGet(this::begin));
  }

  private Attempt attempt() {
    return requireNonNull(progress.attempt());
  }

  private CompletableFuture<Optional<MoveReport>> report(NodeRef node) {
    return nodes.ask(
        node.address(),
        reply -> MoveReport.listOf(reply).stream().findAny(),
        "CLUSTER",
        "SLOTSTATUS",
        attempt().name());
  }

  /**
   * Asks for the move's state when its source does not answer. After a failover the new primary has
   * the job. Otherwise the target says whether it is still open.
   */
  private CompletableFuture<Optional<MoveReport>> reportWithoutSource(RetryableException silence) {
    Attempt attempt = attempt();
    return context
        .cluster()
        .thenCompose(
            view -> {
              NodeRef source =
                  view.shard(attempt.sourceShard())
                      .map(shard -> shard.primary().ref())
                      .orElse(attempt.source());
              if (!source.equals(attempt.source())) {
                progress =
                    progress.trying(
                        new Attempt(
                            attempt.name(),
                            source,
                            attempt.sourceShard(),
                            attempt.target(),
                            attempt.slots()));
                return report(source);
              }
              return report(target(view).ref())
                  .thenApply(
                      report -> {
                        RetryableException.unless(
                            report.filter(MoveReport::isOpen).isEmpty(),
                            silence.reason() + ifLost());
                        return Optional.empty();
                      });
            });
  }

  private String ifLost() {
    return "; if a shard is lost for good, use `baton cluster settle " + context.job().id() + "`";
  }

  private NodeView target(TopologyView view) {
    return view.shard(step.toShard())
        .orElseThrow(
            () -> new RetryableException("the shard of " + step.to() + " is not in the cluster"))
        .primary();
  }

  /**
   * Starts an attempt for the slots that the target still lacks, going by the target's own view.
   */
  private CompletableFuture<Long> begin() {
    if (isStopping()) {
      progress = progress.withCopied(0);
      return end(Phase.CANCELLED, "");
    }
    return context
        .cluster()
        .thenCompose(view -> nodes.view(target(view).ref()))
        .thenCompose(
            view -> {
              SlotSet missing = step.slots().minus(view.myself().slots());
              if (missing.isEmpty()) {
                return done();
              }
              RetryableException.unless(
                  view.myself().isPrimary(), view.myself() + " is no longer a primary");
              NodeView source =
                  view.owner(missing.next(0))
                      .orElseThrow(
                          () -> new RetryableException("no shard serves slot " + missing.next(0)));
              String name = context.job().plan().movePrefix() + context.session().newName();
              var attempt =
                  new Attempt(
                      name,
                      source.ref(),
                      source.shard(),
                      view.myself().ref(),
                      missing.intersection(source.slots()));
              return nodes
                  .requireStarted(runningMembers(view, source, view.myself()))
                  .thenCompose(_ -> open(attempt));
            });
  }

  private CompletableFuture<Long> open(Attempt attempt) {
    driver = new MoveDriver(clock, context.session().random(), this);
    targetWasTold = false;
    String bandwidth = Long.toString(context.job().pace().bytesPerSecond());
    return log(progress.trying(attempt))
        .thenCompose(
            _ ->
                toSource(
                    "SLOTEXPORT", attempt.target().id(), attempt.slots().toString(), bandwidth))
        .thenApply(_ -> 0L);
  }

  private CompletableFuture<Long> react(MoveReport report) {
    return switch (report.move().state()) {
      case "success" -> {
        boolean whole = attempt().slots().equals(step.slots());
        progress = progress.afterHandover(report.holdMicros());
        yield whole ? done() : begin();
      }
      case "cancelled" -> end(Phase.FAILED, "it was cancelled on " + attempt().source());
      case "failed" -> isStopping() ? begin() : failed(report.move().message());
      default -> drive(report);
    };
  }

  private CompletableFuture<Long> done() {
    progress = progress.withCopied(step.bytes());
    return end(Phase.DONE, "");
  }

  private CompletableFuture<Long> failed(String reason) {
    context
        .session()
        .log()
        .warn(
            "Job {}: a move from {} was rolled back: {}",
            context.job().id(),
            attempt().source(),
            reason);
    progress = progress.afterFailure(reason);
    return progress.failures() >= MAX_FAILURES
        ? end(Phase.FAILED, "it was rolled back " + MAX_FAILURES + " times, last because " + reason)
        : log(progress).thenApply(_ -> FIRST_BACKOFF_MILLIS << progress.failures());
  }

  private CompletableFuture<Long> drive(MoveReport report) {
    note(report);
    String state = report.move().state();
    MoveReport.Handover handover = report.handover();
    order = completedFuture(true);
    if (isStopping()) {
      abort("its job in the controller was stopped");
    } else if (state.equals("connecting") && !targetWasTold) {
      order = tellTarget(report.totalBytes());
    } else if (handover != null) {
      lastProgressMillis = clock.millis(); // Here the driver keeps the deadlines.
      driver.observe(handover.gap(), handover.limits());
    }
    long stalledMillis = clock.millis() - lastProgressMillis;
    RetryableException.unless(
        stalledMillis < STALL_LIMIT_MILLIS,
        "the move is still " + state + ": " + report.move().message() + ifLost());
    long pause =
        state.equals("copying")
            ? COPY_POLL_MILLIS
            : Math.clamp(stalledMillis / 4, HANDOVER_POLL_MILLIS, COPY_POLL_MILLIS);
    return order.thenApply(_ -> pause);
  }

  private void note(MoveReport report) {
    double copied =
        report.totalBytes() == 0 ? 0 : (double) report.copiedBytes() / report.totalBytes();
    progress =
        progress
            .withCopied((long) (copied * step.bytes()))
            .in(Phase.RUNNING, report.move().message());
    String now = report.move().name() + report.move().state() + report.copiedBytes();
    if (!now.equals(lastSeen) || report.move().state().equals("copying")) {
      lastSeen = now;
      lastProgressMillis = clock.millis();
    }
  }

  /** Tells the target to expect the move. An earlier leader may have done so, which is no error. */
  private CompletableFuture<?> tellTarget(long bytes) {
    Attempt attempt = attempt();
    targetWasTold = true;
    CompletableFuture<Reply> told =
        nodes.call(
            attempt.target().address(),
            "CLUSTER",
            "SLOTREPL",
            attempt.name(),
            attempt.source().id(),
            attempt.slots().toString(),
            "" + bytes);
    return RetryableException.recover(
        told,
        refusal ->
            refusal.is(KnownError.MOVE_NAME_USED)
                ? completedFuture(new Reply.Nil())
                : toSource("SLOTABORT", refusal.reason()));
  }

  @Override
  public void handOver() {
    order =
        nodes
            .send(attempt().source().address(), "CLUSTER", "SLOTREPLWAIT", attempt().name())
            .thenCompose(
                reply -> {
                  order = completedFuture(true);
                  if (reply instanceof Reply.Failure(String message)) {
                    // Any other error means that no handover began, which is not the job's fault.
                    driver.rolledBack(message, !KnownError.HANDOVER_ROLLED_BACK.matches(reply));
                  }
                  return order.thenApply(_ -> true);
                });
  }

  @Override
  public void abort(String reason) {
    order = toSource("SLOTABORT", reason);
  }

  private CompletableFuture<Reply> toSource(String subcommand, String... arguments) {
    List<String> command = new ArrayList<>(List.of("CLUSTER", subcommand, attempt().name()));
    command.addAll(List.of(arguments));
    return nodes.call(attempt().source().address(), command.toArray(String[]::new));
  }
}
