package io.baton.node.role;

import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.stream.Position;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The role's state machine. Every change of role goes through it, in a cluster, a group or a plain
 * pair, so that the replication stream and the hold on clients always fit the state.
 *
 * <pre>
 * STARTING     → PRIMARY, REPLICA
 * PRIMARY      → HANDING_OVER, RECOVERING, REPLICA
 * HANDING_OVER → PRIMARY, RECOVERING, REPLICA
 * RECOVERING   → PRIMARY, REPLICA
 * REPLICA      → PRIMARY, RECOVERING, REPLICA
 * </pre>
 */
public final class RoleState {
  private final Replication replication;
  private final Holds holds;
  private final Scheduler scheduler;
  private State state = State.STARTING;
  private @Nullable TimedHold hold;
  private Consumer<Boolean> onHandover = _ -> {};
  private Runnable onChange = () -> {};

  /** Clients are held in HANDING_OVER and RECOVERING, and in no other state. */
  enum State {
    STARTING,
    PRIMARY,
    /** A primary whose stream has ended, for a replica to take over from there. */
    HANDING_OVER,
    /** A primary that has to learn whether it was replaced, or has less data than a replica. */
    RECOVERING,
    REPLICA;

    private boolean leadsTo(State next) {
      return switch (next) {
        case STARTING -> false;
        case PRIMARY, REPLICA -> true;
        case HANDING_OVER -> this == PRIMARY;
        case RECOVERING -> this != STARTING;
      };
    }
  }

  public RoleState(Replication replication, Holds holds, Scheduler scheduler) {
    this.replication = replication;
    this.holds = holds;
    this.scheduler = scheduler;
  }

  /** Tells a listener when a handover begins, and when it is over in whatever way. */
  public void onHandover(Consumer<Boolean> listener) {
    onHandover = listener;
  }

  /** Runs an action after each change of state. */
  public void onChange(Runnable action) {
    onChange = action;
  }

  /** Takes the first role, with the data that was loaded: a replica's if there is a primary. */
  public void start(@Nullable Position loaded, @Nullable Endpoint primary) {
    assert state == State.STARTING : state;
    replication.start(loaded, primary);
    enter(primary == null ? State.PRIMARY : State.REPLICA, null);
  }

  /** Follows a primary or, given null, leads. */
  public void setPrimary(@Nullable Endpoint primary) {
    assert state != State.STARTING;
    replication.setPrimary(primary);
    enter(primary == null ? State.PRIMARY : State.REPLICA, null);
  }

  /** Holds clients and ends the stream. */
  void handOver(TimedHold.Terms terms) {
    assert !replication.isReplica();
    enter(State.HANDING_OVER, terms);
    replication.seal();
  }

  /** Holds clients until {@link #setPrimary} says who leads. */
  void recover(TimedHold.Terms terms) {
    enter(State.RECOVERING, terms);
  }

  /** Copies a replica that has more or, given {@link PrimaryLink#NOBODY}, stops that. */
  void recoverFrom(Endpoint source) {
    assert state == State.RECOVERING : state;
    replication.setPrimary(source);
  }

  /** Such a node feeds nobody, since it may have less than its replicas. */
  public boolean isRecovering() {
    return state == State.RECOVERING;
  }

  /** Leads on after a handover or recovery that has changed nothing. */
  void resume() {
    if (hold != null) {
      setPrimary(null);
    }
  }

  State get() {
    return state;
  }

  /** The hold that clients wait for in this state, if it has one. */
  @Nullable Hold hold() {
    return hold == null ? null : hold.hold();
  }

  private void enter(State next, TimedHold.@Nullable Terms terms) {
    assert state.leadsTo(next) : state + " to " + next;
    assert (terms != null) == (next == State.HANDING_OVER || next == State.RECOVERING) : next;
    assert next != State.PRIMARY || !replication.isReplica();
    assert next != State.REPLICA || replication.isReplica();
    if (hold != null) {
      hold.end();
    }
    hold = terms == null ? null : new TimedHold(holds, scheduler, terms);
    boolean changes = (state == State.HANDING_OVER) != (next == State.HANDING_OVER);
    state = next;
    onChange.run();
    if (changes) {
      onHandover.accept(next == State.HANDING_OVER);
    }
  }
}
