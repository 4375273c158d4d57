package io.baton.node.role;

import static io.baton.node.config.Directives.REDIRECT_DELAY;
import static java.util.Objects.requireNonNull;

import io.baton.node.config.Settings;
import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.replication.Acks;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * One attempt of a standalone primary to hand its role to a replica, its target. Each step follows
 * the message that allows it, and timers only give up.
 *
 * <pre>
 * CATCHING_UP → ENROLLING → DRAINING → ASKING → LINGERING → done
 *      ↑____________________________|       └→ resumed, or recovering
 * </pre>
 */
final class Switchover implements PrimaryLink.Promotion {
  /** A target that has just caught up and then takes longer than this is tried again later. */
  private static final long MAX_DRAIN_MILLIS = 1000;

  /** By then a silent target is past the time in which it may accept. */
  private static final long MAX_ASKING_MILLIS = 2 * Switchovers.OFFER_MILLIS;

  private static final long ENROLMENT_MILLIS = 5000;

  /** Longer than the two steps that hold clients can take. */
  private static final TimedHold.Terms HOLD =
      new TimedHold.Terms(
          /* includesReads= */ false,
          2 * (MAX_DRAIN_MILLIS + MAX_ASKING_MILLIS),
          ErrorCode.MASTERDOWN,
          "This primary has not settled who succeeds it");

  /** The parts of the node that a switchover works with. */
  record Context(
      Group group,
      RoleState state,
      Settings settings,
      Environment environment,
      Replication replication,
      Holds holds,
      RoleHost host) {}

  /** Where it stands. Clients are held from DRAINING on. */
  enum Phase {
    /** Waiting for a replica to have what the stream had a moment ago. */
    CATCHING_UP,
    /** Both note each other in their group files, so that either can restart at any point. */
    ENROLLING,
    DRAINING,
    /** This node is the target's replica, and has asked it to lead. */
    ASKING,
    /** The target leads, and a load balancer is given time to notice. */
    LINGERING,
    OVER
  }

  private final Context context;
  private final Group group;
  private final RoleState state;
  private final Logger log;
  private final Replication replication;
  private final Switchovers.Order order;
  private final Predicate<Replica> isWanted;
  private final Consumer<String> onEnd;

  private Phase phase = Phase.CATCHING_UP;
  private Runnable cancelStep = () -> {};
  private Scheduler.@Nullable Timer deadline;

  /** Holds clients outside HANDING_OVER: all through a forced switch, and while lingering. */
  private @Nullable Hold hold;

  private @Nullable Endpoint target;
  private long heldSinceNanos;

  /** The one that is offered to the target. */
  private long epoch;

  /** {@code onEnd} hears why the switchover failed, or an empty text. */
  Switchover(
      Context context,
      Switchovers.Order order,
      Predicate<Replica> isWanted,
      Consumer<String> onEnd) {
    this.context = context;
    this.group = context.group;
    this.state = context.state;
    this.log = context.environment.log();
    this.replication = context.replication;
    this.order = order;
    this.isWanted = isWanted;
    this.onEnd = onEnd;
  }

  /** A forced switchover holds writes from the start, so that it loses as few as it can. */
  void begin() {
    if (order.timeoutMillis() > 0) {
      deadline = scheduler().schedule(order.timeoutMillis(), this::timeOut);
    }
    if (order.force()) {
      holdWrites();
    }
    catchUp();
  }

  Phase phase() {
    return phase;
  }

  /** What commands wait for that this node, as a replica, would have to redirect or refuse. */
  @Nullable Hold holdAsReplica() {
    return switch (phase) {
      case ASKING -> state.hold();
      case LINGERING -> hold;
      case CATCHING_UP, ENROLLING, DRAINING, OVER -> null;
    };
  }

  /** Gives up, unless the target leads already. */
  void abort(String reason) {
    switch (phase) {
      case CATCHING_UP, ENROLLING, DRAINING -> end(reason);
      case ASKING -> takeBack(reason, /* mayHaveHappened= */ true);
      case LINGERING, OVER -> {}
    }
  }

  /**
   * A target that took over unheard may have clients by now. So where a controller can settle it,
   * or this node is stopping, it recovers as after a restart. Elsewhere it resumes, above the
   * target's epoch.
   */
  private void takeBack(String reason, boolean mayHaveHappened) {
    enter(Phase.OVER);
    if (mayHaveHappened && (group.isAdopted() || context.host.isStopping())) {
      group.recoverFromSwitchover(epoch);
    } else {
      group.lead(epoch + 1);
    }
    end(reason);
  }

  private void catchUp() {
    enter(Phase.CATCHING_UP);
    var catchUp =
        new CatchUp(context.environment, replication, context.holds, isWanted, this::enrol);
    cancelStep = catchUp::cancel;
    catchUp.start();
  }

  private void enrol(Replica replica) {
    enter(Phase.ENROLLING);
    target = replica.endpoint();
    String known = group.status().group();
    String groupId = known.isEmpty() ? context.environment.newId() : known;
    // Asking also shows that clients could reach it at the address that it announced.
    byte[] request =
        replica.runId().isEmpty()
            ? RespWriter.encode("PING")
            : RespWriter.encode("GROUP", "ENROL", groupId, context.host.runId());
    Consumer<Reply> onReply =
        reply -> {
          if (reply instanceof Reply.Failure(String cause)) {
            end("the replica " + replica.endpoint() + " cannot take over: " + cause);
          } else {
            if (!replica.runId().isEmpty()) {
              group.include(groupId, replica.endpoint(), replica.runId());
            }
            group.whenSaved(() -> drain(replica));
          }
        };
    Dialer dialer = context.host.peerDialer();
    cancelStep =
        new Question(dialer, scheduler(), replica.endpoint(), ENROLMENT_MILLIS, request, onReply)
            ::cancel;
  }

  private void drain(Replica replica) {
    if (phase != Phase.ENROLLING) {
      return;
    }
    enter(Phase.DRAINING);
    seal();
    long offset = replication.offset();
    Scheduler.Timer limit = scheduler().schedule(MAX_DRAIN_MILLIS, this::tryAgain);
    Acks.Wait acks =
        replication
            .acks()
            .await(
                () -> replica.has(offset) && group.sync().isCommitted(offset),
                () -> {
                  assert replication.offset() == offset : "the stream grew after its end";
                  ask(replica.endpoint());
                });
    cancelStep =
        () -> {
          limit.cancel();
          acks.cancel();
        };
  }

  private void tryAgain() {
    if (!order.force()) {
      log.warn("Serving again for now: the replica {} stopped catching up", target);
    }
    state.resume();
    catchUp();
  }

  private void ask(Endpoint replica) {
    enter(Phase.ASKING);
    target = replica;
    log.info("Asking {} to take over", replica);
    context.environment().host().reached(NodePoint.ASKING_TO_TAKE_OVER);
    replication.handOverTo(replica, this);
    cancelStep =
        scheduler()
                .schedule(
                    MAX_ASKING_MILLIS,
                    () -> abort("the replica " + replica + " did not say that it took over"))
            ::cancel;
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public void refused(String cause) {
    // After a lost link this is the answer to a repeat, and the first request may have been obeyed.
    boolean repeated = !requireNonNull(replication.primary()).failure().isEmpty();
    takeBack("the replica " + target + " refused to take over: " + cause, repeated);
  }

  @Override
  public void confirmed() {
    enter(Phase.LINGERING);
    group.handedOver(requireNonNull(target), epoch);
    int delayMillis = context.settings.get(REDIRECT_DELAY);
    if (delayMillis == 0) {
      end("");
    } else {
      holdWrites();
      cancelStep = scheduler().schedule(delayMillis, () -> end(""))::cancel;
    }
  }

  private void timeOut() {
    if (phase == Phase.ASKING || phase == Phase.LINGERING) {
      return;
    }
    if (order.force()) {
      if (phase != Phase.DRAINING) {
        seal();
      }
      ask(requireNonNull(order.target()));
    } else {
      end("no replica caught up within the timeout of " + order.timeoutMillis() + " ms");
    }
  }

  private void end(String failure) {
    if (phase == Phase.DRAINING) {
      state.resume();
    }
    enter(Phase.OVER);
    assert state.get() != RoleState.State.HANDING_OVER;
    if (deadline != null) {
      deadline.cancel();
    }
    releaseHold();
    if (failure.isEmpty()) {
      long micros = (context.environment.clock().nanos() - heldSinceNanos) / 1000;
      log.info("{} has taken over, after a hold of {} microseconds", target, micros);
    } else {
      log.warn("The failover is aborted, because {}", failure);
    }
    onEnd.accept(failure);
  }

  private void enter(Phase next) {
    cancelStep.run();
    cancelStep = () -> {};
    phase = next;
  }

  private void seal() {
    heldSinceNanos = context.environment.clock().nanos();
    epoch = group.status().epoch() + 1;
    state.handOver(HOLD);
  }

  private void holdWrites() {
    if (hold == null) {
      hold = context.holds.place(SlotSet.ALL);
    }
  }

  private void releaseHold() {
    if (hold != null) {
      hold.release();
      hold = null;
    }
  }

  private Scheduler scheduler() {
    return context.environment.scheduler();
  }
}
