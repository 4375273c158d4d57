package io.baton.node.role;

import static io.baton.node.config.Directives.REDIRECT_DELAY;
import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.node.data.Holds.Hold;
import io.baton.node.replication.Acks;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a standalone primary to hand its role to a replica, its heir. Each step follows
 * the message that allows it, and timers only give up.
 *
 * <pre>
 * CATCHING_UP → ENROLLING → DRAINING → ASKING → LINGERING → done
 *      ↑____________________________|       └→ resumed
 * </pre>
 */
final class Switchover implements PrimaryLink.Promotion {
  /** A heir that has just caught up and then takes longer than this is tried again later. */
  private static final long MAX_DRAIN_MILLIS = 1000;

  /** By then a silent heir is past the time in which it may accept. */
  private static final long MAX_ASKING_MILLIS = 2 * Switchovers.OFFER_MILLIS;

  private static final long ENROLMENT_MILLIS = 5000;

  /** Where it stands. Clients are held from DRAINING on. */
  enum Phase {
    /** Waiting for a replica to have what the stream had a moment ago. */
    CATCHING_UP,
    /** Both note each other in their group files, so that either can restart at any point. */
    ENROLLING,
    DRAINING,
    /** This node is the heir's replica, and has asked it to lead. */
    ASKING,
    /** The heir leads, and a load balancer is given time to notice. */
    LINGERING,
    OVER
  }

  private final Node node;
  private final Replication replication;
  private final Switchovers.Order order;
  private final Predicate<Replica> isWanted;
  private final Consumer<String> onEnd;
  private final long epoch;

  private Phase phase = Phase.CATCHING_UP;
  private Runnable cancelStep = () -> {};
  private Scheduler.@Nullable Timer deadline;
  private @Nullable Hold hold;
  private @Nullable Endpoint heir;
  private long heldSinceNanos;

  /** {@code onEnd} hears why the switchover failed, or an empty text. */
  Switchover(
      Node node, Switchovers.Order order, Predicate<Replica> isWanted, Consumer<String> onEnd) {
    this.node = node;
    this.replication = node.replication();
    this.order = order;
    this.isWanted = isWanted;
    this.onEnd = onEnd;
    this.epoch = node.group().status().epoch() + 1;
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
    return phase == Phase.ASKING || phase == Phase.LINGERING ? hold : null;
  }

  /** Serves again, unless the heir leads already. */
  void abort(String reason) {
    switch (phase) {
      case CATCHING_UP, ENROLLING, DRAINING -> end(reason);
      case ASKING -> {
        // Above the heir's epoch, in case it was promoted unheard.
        phase = Phase.OVER;
        node.group().resume(epoch + 1);
        end(reason);
      }
      case LINGERING, OVER -> {}
    }
  }

  private void catchUp() {
    enter(Phase.CATCHING_UP);
    var catchUp = new CatchUp(node, isWanted, this::enrol);
    cancelStep = catchUp::cancel;
    catchUp.start();
  }

  private void enrol(Replica replica) {
    enter(Phase.ENROLLING);
    heir = replica.endpoint();
    String known = node.group().status().group();
    String group = known.isEmpty() ? node.newId() : known;
    // Asking also shows that clients could reach it at the address that it announced.
    byte[] request =
        replica.runId().isEmpty()
            ? RespWriter.encode("PING")
            : RespWriter.encode("GROUP", "ENROL", group, node.runId());
    Consumer<Reply> onReply =
        reply -> {
          if (reply instanceof Reply.Failure(String cause)) {
            end("the replica " + replica.endpoint() + " cannot take over: " + cause);
          } else {
            if (!replica.runId().isEmpty()) {
              node.group().include(group, replica.endpoint(), replica.runId());
            }
            node.group().whenSaved(() -> drain(replica));
          }
        };
    Dialer dialer = node.peerDialer();
    cancelStep =
        new Question(dialer, scheduler(), replica.endpoint(), ENROLMENT_MILLIS, request, onReply)
            ::cancel;
  }

  private void drain(Replica replica) {
    if (phase != Phase.ENROLLING) {
      return;
    }
    enter(Phase.DRAINING);
    holdWrites();
    replication.seal();
    long offset = replication.offset();
    Scheduler.Timer limit = scheduler().schedule(MAX_DRAIN_MILLIS, this::tryAgain);
    Acks.Wait acks =
        replication.acks().await(() -> replica.has(offset), () -> ask(replica.endpoint()));
    cancelStep =
        () -> {
          limit.cancel();
          acks.cancel();
        };
  }

  private void tryAgain() {
    if (!order.force()) {
      node.log().warn("Serving again for now: the replica {} stopped catching up", heir);
      releaseHold();
    }
    catchUp();
  }

  private void ask(Endpoint replica) {
    enter(Phase.ASKING);
    heir = replica;
    node.log().info("Asking {} to take over", replica);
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
    abort("the replica " + heir + " refused to take over: " + cause);
  }

  @Override
  public void confirmed() {
    enter(Phase.LINGERING);
    node.group().handedOver(requireNonNull(heir), epoch);
    int delayMillis = node.settings().get(REDIRECT_DELAY);
    if (delayMillis == 0) {
      end("");
    } else {
      cancelStep = scheduler().schedule(delayMillis, () -> end(""))::cancel;
    }
  }

  private void timeOut() {
    if (phase == Phase.ASKING || phase == Phase.LINGERING) {
      return;
    }
    if (order.force()) {
      ask(requireNonNull(order.target()));
    } else {
      end("no replica caught up within the timeout of " + order.timeoutMillis() + " ms");
    }
  }

  private void end(String failure) {
    enter(Phase.OVER);
    if (deadline != null) {
      deadline.cancel();
    }
    releaseHold();
    if (failure.isEmpty()) {
      long micros = (node.environment().clock().nanos() - heldSinceNanos) / 1000;
      node.log().info("{} has taken over, after a hold of {} microseconds", heir, micros);
    } else {
      node.log().warn("The failover is aborted, because {}", failure);
    }
    onEnd.accept(failure);
  }

  private void enter(Phase next) {
    cancelStep.run();
    cancelStep = () -> {};
    phase = next;
  }

  private void holdWrites() {
    if (hold == null) {
      heldSinceNanos = node.environment().clock().nanos();
      hold = node.dataset().holds().place(SlotSet.ALL);
    }
  }

  private void releaseHold() {
    if (hold != null) {
      hold.release();
      hold = null;
    }
  }

  private Scheduler scheduler() {
    return node.environment().scheduler();
  }
}
