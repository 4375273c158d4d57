package io.baton.cluster.move;

import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.JobState.Phase;
import io.baton.cluster.move.MoveMessage.Aborted;
import io.baton.cluster.move.MoveMessage.Busy;
import io.baton.cluster.move.MoveMessage.Closed;
import io.baton.cluster.move.MoveMessage.EndMark;
import io.baton.cluster.move.MoveMessage.Owned;
import io.baton.cluster.move.MoveMessage.Pending;
import io.baton.cluster.move.MoveMessage.Prepared;
import io.baton.cluster.move.MoveMessage.Released;
import io.baton.cluster.move.MoveMessage.RolledBack;
import org.jspecify.annotations.Nullable;

/**
 * The shard that gives slots away. Up to HOLDING it may abort alone. From RELEASED on it serves the
 * slots again only if the target says so, however long that takes.
 *
 * <pre>
 * OPENING → COPYING ⇄ HOLDING → RELEASED → SECURING → DROPPING → CLOSED
 *    └─────────┴─────────┘          └──────────┴→ RECLAIMING
 *              └→ ABORTING
 * </pre>
 */
public final class SourceSide extends Party {
  private static final long NEVER = Long.MIN_VALUE;

  /** Where the source stands. */
  public enum State {
    /** Making the job's existence durable. */
    OPENING,
    COPYING,
    /** Writes wait while the target prepares. */
    HOLDING,
    /** Reads wait too, until the target says who owns the slots. */
    RELEASED,
    /** Clients go to the target. The data stays here, hidden, until the target is safe. */
    SECURING,
    DROPPING,
    /** Waiting for the target to close the link, which shows that it has forgotten the job. */
    CLOSED,
    /** The target has lost the slots or never got them. */
    RECLAIMING,
    ABORTING;

    /**
     * The legal moves. A job that is taken up after a restart starts in OPENING and may skip ahead.
     */
    private boolean mayBecome(State next) {
      return switch (this) {
        case OPENING -> next != HOLDING && next != SECURING && next != CLOSED;
        case COPYING -> next == HOLDING || next == ABORTING;
        case HOLDING -> next == COPYING || next == RELEASED || next == ABORTING;
        case RELEASED -> next == SECURING || next == RECLAIMING;
        case SECURING -> next == DROPPING || next == RECLAIMING;
        case DROPPING -> next == CLOSED;
        case CLOSED, RECLAIMING, ABORTING -> false;
      };
    }
  }

  /** Hears how a handover ends. */
  public interface Handover {
    void succeeded(long holdMicros);

    /** Clients noticed only a pause. If the target was busy, it is not the job's fault. */
    void rolledBack(String reason, boolean targetBusy);
  }

  private State state = State.OPENING;
  private boolean replicated;
  private @Nullable Handover handover;
  private long heldSinceNanos = NEVER;

  public SourceSide(MoveHost host, Move move) {
    super(host, opening(host, move, Move.Side.SOURCE));
  }

  private SourceSide(MoveHost host, JobState job) {
    super(host, job);
  }

  /** Takes up a job after a restart or a promotion, from the cluster file and from the data. */
  public static SourceSide recover(MoveHost host, JobState noted, @Nullable JobState loaded) {
    SourceSide side =
        new SourceSide(host, loaded == null ? noted.in(Phase.EXPORTING, 0, 0) : loaded);
    side.settleAfterRestart();
    return side;
  }

  public State state() {
    return state;
  }

  /** Makes the job durable, and then lets the copy begin. */
  public void open(Runnable startCopying) {
    note();
    whenFileSaved(
        () -> {
          if (state == State.OPENING) {
            enter(State.COPYING);
            write(job);
            whenReplicated(() -> replicated = true);
            startCopying.run();
          }
        });
  }

  /** Whether a replica promoted from now on would know of the job, and so settle it first. */
  public boolean mayHandOver() {
    return state == State.COPYING && replicated && outcome() == null;
  }

  /** Begins the hold. Everything written so far must be on the link ahead of the end mark. */
  public void handOver(Handover listener) {
    assert replicated : "a handover began before the replicas knew of the job";
    enter(State.HOLDING);
    handover = listener;
    heldSinceNanos = host.clock().nanos();
    hold(move.slots());
    send(new EndMark(attempt(), cluster.topology().currentEpoch()));
    limitHold(host.maxHoldMillis(), this::holdTimedOut);
  }

  @Override
  public boolean isHandingOver() {
    return state != State.OPENING && state != State.COPYING && state != State.ABORTING;
  }

  @Override
  public boolean isSecuring() {
    return state == State.SECURING;
  }

  @Override
  public void receive(MoveMessage message) {
    switch (message) {
      case Prepared(int attempt, long epoch) when isHolding(attempt) ->
          releaseOnceCommitted(attempt, epoch);
      case Busy(int attempt) when isHolding(attempt) ->
          rollBack("the target is in another handover", true);
      case Owned owned when isInDoubt() -> owned(owned);
      case Aborted(long epoch, String reason) when isInDoubt() -> reclaim(epoch, reason);
      case Aborted(long _, String reason) ->
          abort(Outcome.failure("the target gave up: " + reason));
      default -> {} // An answer to an attempt that is over, or nothing final.
    }
  }

  @Override
  public MoveMessage answer(MoveMessage question) {
    boolean closed = state == State.CLOSED;
    linkLost("the target lost its link");
    if (state == State.ABORTING) {
      return new Aborted(0, "it has aborted the job");
    }
    return closed ? new Closed() : new Pending();
  }

  @Override
  public void linkLost(String reason) {
    if (isInDoubt()) {
      inquire(new Released(job.attempt()));
    } else if (state == State.CLOSED) {
      end(Outcome.SUCCESS);
    } else {
      disconnect();
      abort(Outcome.failure(reason));
    }
  }

  @Override
  public boolean abort(Outcome why) {
    if (state != State.OPENING && state != State.COPYING && state != State.HOLDING) {
      return false;
    }
    send(new Aborted(0, why.reason()));
    resumeAlone(why);
    return true;
  }

  private int attempt() {
    return job.attempt() + 1;
  }

  private boolean isHolding(int attempt) {
    return state == State.HOLDING && attempt == attempt();
  }

  private boolean isInDoubt() {
    return state == State.RELEASED || state == State.SECURING;
  }

  private long heldMicros() {
    return (host.clock().nanos() - heldSinceNanos) / 1000;
  }

  /**
   * The target would otherwise show writes that this shard, should it take the slots back, lacks.
   */
  private void releaseOnceCommitted(int attempt, long epoch) {
    if (!host.keeps(SafetyRule.MOVE_COMMITS_BEFORE_RELEASING)) {
      prepared(epoch);
      return;
    }
    host.whenCommitted(
        () -> {
          if (isHolding(attempt) && outcome() == null) {
            prepared(epoch);
          }
        });
  }

  private void prepared(long epoch) {
    // This process may have been paused, so that the timer has not had its chance to run.
    if (heldMicros() > host.maxHoldMillis() * 1000) {
      holdTimedOut();
      return;
    }
    cluster.observeEpoch(epoch);
    send(new Released(job.attempt()));
    release();
    if (!host.keeps(SafetyRule.SOURCE_NEVER_RESUMES_AFTER_RELEASING)) {
      limitHold(host.maxHoldMillis(), () -> reclaim(epoch, "the hold timed out"));
    }
  }

  private void release() {
    enter(State.RELEASED);
    holdInDoubt(move.slots());
    cluster.withhold(move.slots());
    write(job.in(Phase.RELEASED));
    waitingFor("waiting for the target to say that it serves the slots");
  }

  private void holdTimedOut() {
    rollBack("the target did not prepare within slot-migration-max-hold", false);
  }

  private void rollBack(String reason, boolean targetBusy) {
    enter(State.COPYING);
    write(job.in(Phase.EXPORTING, attempt(), 0));
    send(new RolledBack(job.attempt()));
    releaseHold();
    failHandover(reason, targetBusy);
  }

  private void owned(Owned owned) {
    if (state == State.RELEASED) {
      enter(State.SECURING);
      cluster.learnClaim(owned.owner(), owned.claim());
      cluster.disown(move.slots(), owned.owner());
      releaseHold();
      waitingFor("waiting until the target cannot lose the slots");
      Handover listener = handover;
      handover = null;
      if (listener != null) {
        listener.succeeded(heldMicros());
      }
    }
    if (owned.safe() || !host.keeps(SafetyRule.SOURCE_KEEPS_ITS_COPY_UNTIL_THE_TARGET_IS_SAFE)) {
      drop();
    }
  }

  /**
   * Drops the source's copy. The target is told only after this side has durably forgotten the job.
   * If the target forgot first, a restarted source would ask, hear of no such job, and take the
   * slots back.
   */
  private void drop() {
    assert !cluster.topology().myself().claim().slots().intersects(move.slots())
        : "the source drops slots that it claims";
    enter(State.DROPPING);
    if (!hasLink()) {
      disconnect();
    }
    write(job.in(Phase.DONE));
    whenReplicated(() -> forget(this::close));
  }

  private void close() {
    enter(State.CLOSED);
    send(new Closed());
    if (!hasLink()) {
      end(Outcome.SUCCESS);
    }
  }

  /** The target may have claimed the slots before it lost them, so they need a higher epoch. */
  private void reclaim(long targetEpoch, String reason) {
    enter(State.RECLAIMING);
    disconnect();
    holdInDoubt(move.slots());
    failHandover(reason, false);
    long epoch = cluster.reserveEpoch(targetEpoch);
    write(job.in(Phase.ABORTED, job.attempt(), epoch));
    whenReplicated(
        () -> {
          cluster.claim(move.slots(), epoch);
          releaseHold();
          forget(() -> end(Outcome.failure("the slots came back to the source: " + reason)));
        });
  }

  private void resumeAlone(Outcome why) {
    enter(State.ABORTING);
    disconnect();
    write(job.in(Phase.ABORTED));
    releaseHold();
    failHandover(why.reason(), false);
    if (heldSinceNanos == NEVER) {
      forget(() -> end(why));
    } else {
      // An in-sync replica that lacks the abort may have been promoted, and have completed the
      // move.
      whenReplicated(() -> forget(() -> end(why)));
    }
  }

  private void failHandover(String reason, boolean targetBusy) {
    Handover listener = handover;
    handover = null;
    if (listener != null) {
      listener.rolledBack(reason, targetBusy);
    }
  }

  /**
   * The source releases without waiting for its disk or its replicas. So any job that was not
   * aborted may have been released, whatever its last record says.
   */
  private void settleAfterRestart() {
    if (job.phase() == Phase.DONE) {
      cluster.disown(move.slots(), otherPrimary());
      drop();
    } else if (job.phase() == Phase.ABORTED) {
      cluster.withhold(move.slots());
      reclaim(job.epoch(), "the job was being aborted when the source restarted or failed over");
    } else if (host.keeps(SafetyRule.RESTARTED_SOURCE_SETTLES_FIRST)) {
      release();
      linkLost("the source restarted");
    } else {
      reclaim(0, "the source restarted");
    }
  }

  private void enter(State next) {
    assert state.mayBecome(next) : "move " + move.id() + " cannot go from " + state + " to " + next;
    state = next;
  }
}
