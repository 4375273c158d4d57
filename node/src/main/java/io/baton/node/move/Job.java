package io.baton.node.move;

import io.baton.cluster.move.Move;
import io.baton.cluster.move.Outcome;
import io.baton.cluster.move.Party;
import java.util.Locale;

/** A move as it runs on this node: one side's state machine, joined with its link and its data. */
abstract sealed class Job implements MoveLink.Receiver permits Export, Import {
  /** The other side waits two node timeouts for a link, so a shorter timeout shortens this too. */
  private static final long MAX_WARM_UP_WAIT_MILLIS = 10_000;

  private static final long WARM_UP_POLL_MILLIS = 10;

  final NodeMoveHost shard;
  private final long createdMillis;
  private long updatedMillis;
  private long heardMillis;
  private String reportedState = "";
  private String startWaitReason = "";

  Job(NodeMoveHost shard) {
    this.shard = shard;
    this.createdMillis = shard.clock().wallMillis();
    this.heardMillis = createdMillis;
  }

  abstract Party party();

  abstract Move.Side side();

  /** Checks deadlines and keeps the link alive. */
  abstract void tick();

  /** Acts as if the other shard, which is lost for good, had left the slots to this one. */
  abstract void keep();

  /** The state's name while the job is open. */
  abstract String openState();

  abstract String waitReason();

  abstract JobReport.Figures figures();

  final Move move() {
    return party().move();
  }

  final boolean isOpen() {
    return party().outcome() == null;
  }

  final void fail(String reason) {
    party().abort(Outcome.failure(reason));
  }

  /**
   * Runs an action once the process is warm, or has been waited for long enough. Cold code would
   * make each step of the copy, and the hold, many times longer. A source also lets the proxies
   * find a target that is new.
   */
  final void whenWarm(Runnable action) {
    long limitMillis = Math.min(MAX_WARM_UP_WAIT_MILLIS, shard.nodeTimeoutMillis());
    awaitWarmUp(action, shard.clock().millis() + limitMillis);
  }

  private void awaitWarmUp(Runnable action, long untilMillis) {
    startWaitReason = shard.clock().millis() < untilMillis ? reasonToWait() : "";
    if (startWaitReason.isEmpty()) {
      action.run();
    } else {
      shard.scheduler().schedule(WARM_UP_POLL_MILLIS, () -> awaitWarmUp(action, untilMillis));
    }
  }

  private String reasonToWait() {
    if (!shard.environment().host().isWarm()) {
      return "this node is warming up";
    }
    return side() == Move.Side.SOURCE && shard.cluster().awaitsListenersOn(move().target())
        ? "the proxies are yet to find the target"
        : "";
  }

  final void heard() {
    heardMillis = shard.clock().wallMillis();
  }

  final JobReport report() {
    Outcome outcome = party().outcome();
    String state = outcome == null ? openState() : outcome.kind().name().toLowerCase(Locale.ROOT);
    if (!state.equals(reportedState)) {
      reportedState = state;
      updatedMillis = shard.clock().wallMillis();
    }
    String waitReason = startWaitReason.isEmpty() ? waitReason() : startWaitReason;
    String message = outcome == null ? waitReason : outcome.reason();
    return new JobReport(
        move(), side(), createdMillis, updatedMillis, heardMillis, state, message, figures());
  }
}
