package io.baton.node.move;

import io.baton.cluster.move.Move;
import io.baton.cluster.move.Outcome;
import io.baton.cluster.move.Party;
import java.util.Locale;

/** A move as it runs on this node: one side's state machine, joined with its link and its data. */
abstract sealed class Job implements MoveLink.Receiver permits Export, Import {
  final NodeMoveHost shard;
  private final long createdMillis;
  private long updatedMillis;
  private long heardMillis;
  private String reportedState = "";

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
    String message = outcome == null ? waitReason() : outcome.reason();
    return new JobReport(
        move(), side(), createdMillis, updatedMillis, heardMillis, state, message, figures());
  }
}
