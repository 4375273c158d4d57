package io.baton.cluster.move;

import io.baton.cluster.membership.Member;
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
import io.baton.protocol.SlotSet;
import org.jspecify.annotations.Nullable;

/**
 * The shard that takes slots over. Up to RECEIVING it may abort alone. From PREPARED on the source
 * may have released, so only the source's word ends the job.
 *
 * <pre>
 * OPENING → RECEIVING ⇄ PREPARED → SECURING
 *    └──────────┴──────────┴→ DISCARDING
 * </pre>
 */
public final class TargetSide extends Party {
  private static final long MAJORITY_POLL_MILLIS = 2;

  /** Where the target stands. */
  public enum State {
    /** Making the job's existence durable. */
    OPENING,
    RECEIVING,
    PREPARED,
    /** Serving the slots, and making sure that a crash could no longer lose them. */
    SECURING,
    DISCARDING;

    /**
     * The legal moves. A job that is taken up after a restart starts in OPENING and may skip ahead.
     */
    private boolean mayBecome(State next) {
      return switch (this) {
        case OPENING -> next != OPENING;
        case RECEIVING -> next == PREPARED || next == DISCARDING;
        case PREPARED -> next == RECEIVING || next == SECURING || next == DISCARDING;
        case SECURING, DISCARDING -> false;
      };
    }
  }

  private State state = State.OPENING;
  private boolean replicated;
  private boolean safe;
  private boolean forgetting;

  /** After a restart: the cluster file has the slots as mine, whatever became of their data. */
  private boolean claimedBeforeRestart;

  public TargetSide(MoveHost host, Move move) {
    super(host, opening(host, move, Move.Side.TARGET));
  }

  private TargetSide(MoveHost host, JobState job) {
    super(host, job);
  }

  /** Takes up a job after a restart or a promotion, from the cluster file and from the data. */
  public static TargetSide recover(MoveHost host, JobState noted, @Nullable JobState loaded) {
    TargetSide side = new TargetSide(host, noted.in(Phase.IMPORTING, 0, 0));
    side.claimedBeforeRestart = noted.phase() == Phase.OWNED;
    side.settleAfterRestart(loaded);
    return side;
  }

  public State state() {
    return state;
  }

  /** Makes the job durable and opens the staging area, and then lets the copy begin. */
  public void open(Runnable fetchSlots) {
    note();
    whenFileSaved(
        () -> {
          if (state == State.OPENING) {
            enter(State.RECEIVING);
            write(job);
            fetchSlots.run();
          }
        });
  }

  @Override
  public boolean isHandingOver() {
    return state == State.PREPARED || state == State.SECURING;
  }

  @Override
  public boolean isSecuring() {
    return state == State.SECURING;
  }

  @Override
  public void receive(MoveMessage message) {
    switch (message) {
      case EndMark mark when state == State.RECEIVING -> prepare(mark);
      case RolledBack _ when state == State.PREPARED -> unprepare();
      case Released(int lastRollback) -> released(lastRollback);
      case Aborted(long _, String reason) when state != State.SECURING ->
          discard(Outcome.failure("the source gave up: " + reason));
      case Closed _ -> sourceClosed();
      default -> {} // Nothing final, or the rollback of an attempt that was never prepared.
    }
  }

  @Override
  public MoveMessage answer(MoveMessage question) {
    if (hasLink()) {
      linkLost("the source lost its link");
    }
    receive(question);
    // An abort is not reported here. The source learns of it once this side has forgotten the job,
    // by when the abort is on the disk and on the in-sync replicas.
    return state == State.SECURING ? owned() : new Pending();
  }

  @Override
  public void linkLost(String reason) {
    if (isHandingOver()) {
      inquire(new Pending());
    } else {
      disconnect();
      abort(Outcome.failure(reason));
    }
  }

  @Override
  public boolean abort(Outcome why) {
    if (state != State.OPENING && state != State.RECEIVING) {
      return false;
    }
    send(new Aborted(cluster.topology().currentEpoch(), why.reason()));
    discard(why);
    return true;
  }

  private void prepare(EndMark mark) {
    if (host.isHandingOver()) {
      send(new Busy(mark.attempt()));
      return;
    }
    write(job.in(Phase.PREPARED, mark.attempt(), cluster.reserveEpoch(mark.epoch())));
    // FLUSHALL could neither abort the job now nor leave the staged keys, so it must wait.
    holdInDoubt(SlotSet.EMPTY);
    awaitReplicas();
  }

  private void awaitReplicas() {
    enter(State.PREPARED);
    replicated = false;
    int attempt = job.attempt();
    whenReplicated(
        () -> {
          if (state == State.PREPARED && job.attempt() == attempt) {
            replicated = true;
            send(new Prepared(attempt, job.epoch()));
          }
        });
  }

  private void unprepare() {
    enter(State.RECEIVING);
    write(job.in(Phase.IMPORTING));
    releaseHold();
  }

  /** An attempt that the source rolled back lacks the writes that it took afterwards. */
  private void released(int lastRollback) {
    if (state == State.PREPARED && job.attempt() > lastRollback) {
      if (replicated) {
        own();
      }
    } else if (state != State.SECURING) {
      discard(Outcome.failure("the target did not have all of the source's writes"));
    }
  }

  private void own() {
    assert job.phase() == Phase.PREPARED || job.phase() == Phase.OWNED || claimedBeforeRestart
        : "the target claims slots that it never prepared";
    enter(State.SECURING);
    cluster.claim(move.slots(), job.epoch());
    // No client is served before this turn ends, so the source may hear before the data is
    // revealed.
    send(owned());
    write(job.in(Phase.OWNED));
    note();
    releaseHold();
    whenReplicated(() -> whenFileSaved(this::awaitPersistence));
  }

  private void awaitPersistence() {
    waitingFor("waiting for the data file to be saved");
    host.whenPersisted(this::awaitMajority);
  }

  private void awaitMajority() {
    if (outcome() != null) {
      return;
    }
    if (cluster.majorityKnowsMyClaim()) {
      safe = true;
      waitingFor("waiting for the source to drop its copy");
      send(owned());
    } else {
      waitingFor("waiting for a majority of primaries to hear of the claim");
      host.scheduler().schedule(MAJORITY_POLL_MILLIS, this::awaitMajority);
    }
  }

  private Owned owned() {
    Member myself = cluster.topology().myself();
    return new Owned(myself.id(), myself.claim(), safe);
  }

  /** If the slots were claimed, the source has dropped its copy: they stay, even without data. */
  private void sourceClosed() {
    if (state == State.PREPARED && claimedBeforeRestart) {
      own();
    }
    if (state != State.SECURING) {
      discard(Outcome.failure("the source has aborted the job"));
    } else if (!forgetting) {
      forgetting = true;
      forget(() -> end(Outcome.SUCCESS));
    }
  }

  private void discard(Outcome why) {
    if (state == State.DISCARDING) {
      return;
    }
    enter(State.DISCARDING);
    disconnect();
    write(job.in(Phase.ABORTED));
    Runnable giveBack =
        () -> {
          if (cluster.topology().mySlots().intersects(move.slots())) {
            cluster.disown(move.slots(), otherPrimary());
          }
          releaseHold();
          forget(() -> end(why));
        };
    if (job.attempt() == 0) {
      giveBack.run();
    } else {
      // An in-sync replica that still had PREPARED could complete the move after a promotion.
      whenReplicated(giveBack);
    }
  }

  private void settleAfterRestart(@Nullable JobState loaded) {
    Phase phase = loaded == null ? Phase.FORGOTTEN : loaded.phase();
    if (loaded != null && (phase == Phase.OWNED || phase == Phase.PREPARED)) {
      job = loaded;
    } else {
      // Half a copy is worth nothing: start from an empty staging area.
      host.write(job.in(Phase.FORGOTTEN));
      write(job);
    }
    if (phase == Phase.OWNED) {
      own();
    } else if (phase == Phase.PREPARED || claimedBeforeRestart) {
      cluster.withhold(move.slots());
      holdInDoubt(move.slots());
      awaitReplicas();
    }
    linkLost("the target restarted or failed over");
  }

  private void enter(State next) {
    assert state.mayBecome(next) : "move " + move.id() + " cannot go from " + state + " to " + next;
    state = next;
  }
}
