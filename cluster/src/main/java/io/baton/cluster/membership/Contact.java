package io.baton.cluster.membership;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.model.Signal;
import io.baton.cluster.wire.Capabilities;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
import io.baton.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** This node's side of its conversation with another: the link it dialled, and the pings on it. */
public final class Contact {
  private static final long FIRST_BACK_OFF_MILLIS = 50;
  private static final long LONGEST_BACK_OFF_MILLIS = 1000;
  private static final long NEVER = Long.MIN_VALUE;

  /** A ping on the current link, and the revision of my claim that it carried. */
  private record Ping(long sentAt, long revision) {}

  private final Clock clock;

  /** A link is answered in order, so each PONG belongs to the oldest of these. */
  private final Queue<Ping> unanswered = new ArrayDeque<>(2);

  private @Nullable BusLink link;
  private boolean answeredOnLink;
  private long connectedAt;
  private long backOffMillis;
  private int unansweredDials;
  private long nextDialAt = NEVER;
  private long waitingSince = NEVER;
  private long answeredAt = NEVER;
  private long heardAt = NEVER;
  private long answeredPingSentAt = NEVER;
  private final long createdAt;
  private long sentRevision = -1;
  private long confirmedRevision = -1;

  /** There is something to tell it that should not wait for the next regular ping. */
  boolean pingWanted;

  /** An operator asked to meet it, and it has not yet shown that it knows this node. */
  boolean mustMeet;

  /** It has pinged this node, so it listens to this node's gossip. */
  boolean knowsMe;

  /** The two met by a handshake. News of other members is passed on at once along such pairs. */
  boolean introduced;

  /** It has been told of every member up to this {@link Member#arrival}. */
  long toldUpTo;

  /** Its last heartbeat said that it runs Baton. */
  boolean baton;

  /** As of its last heartbeat. */
  Capabilities capabilities = Capabilities.NONE;

  /** What this primary's heartbeats say to it alone. */
  Set<Signal> signals = Set.of();

  Contact(Clock clock) {
    this.clock = clock;
    createdAt = clock.millis();
  }

  /** Has the next round of pings include this node. */
  public void pingSoon() {
    pingWanted = true;
  }

  /** Sets what this primary's heartbeats say to this node alone. */
  public void setSignals(Set<Signal> signals) {
    this.signals = signals;
  }

  public boolean knowsMe() {
    return knowsMe;
  }

  public Capabilities capabilities() {
    return capabilities;
  }

  boolean isOpen() {
    return link != null && link.isOpen();
  }

  public @Nullable BusLink openLink() {
    return isOpen() ? link : null;
  }

  public boolean isConnected() {
    return isOpen() && answeredOnLink;
  }

  /** For how long it has answered on the present link. */
  public long connectedMillis() {
    return isConnected() ? clock.millis() - connectedAt : 0;
  }

  boolean uses(BusLink candidate) {
    return candidate.equals(link);
  }

  boolean mayDial() {
    return clock.millis() >= nextDialAt;
  }

  void dialled(BusLink newLink) {
    link = newLink;
    answeredOnLink = false;
    unansweredDials++;
    unanswered.clear();
    backOffMillis = Math.clamp(2 * backOffMillis, FIRST_BACK_OFF_MILLIS, LONGEST_BACK_OFF_MILLIS);
    nextDialAt = clock.millis() + backOffMillis;
  }

  /** Once its address has been tried in vain, every other dial goes to its hostname. */
  boolean isTurnOfHostname() {
    return unansweredDials % 2 == 1;
  }

  void skipBackOff() {
    unansweredDials = 0;
    nextDialAt = NEVER;
  }

  void hangUp() {
    if (link != null) {
      link.close();
    }
  }

  void ping(Message.Heartbeat heartbeat, long revision) {
    if (link != null) {
      link.send(heartbeat);
      unanswered.add(new Ping(clock.millis(), revision));
      sentRevision = revision;
      pingWanted = false;
      if (waitingSince == NEVER) {
        waitingSince = clock.millis();
      }
    }
  }

  /** Sends a message that needs no answer, if there is a link. */
  public void send(Packet message) {
    if (link != null) {
      link.send(message);
    }
  }

  void heard() {
    heardAt = clock.millis();
  }

  /** For how long a ping has been unanswered with no other message from that node either. */
  long silentMillis(long now) {
    return waitingSince == NEVER ? 0 : now - Math.max(waitingSince, heardAt);
  }

  void answered() {
    Ping ping = unanswered.poll();
    if (ping != null) {
      confirmedRevision = ping.revision();
      answeredPingSentAt = ping.sentAt();
    }
    waitingSince = unanswered.isEmpty() ? NEVER : unanswered.element().sentAt();
    answeredAt = clock.millis();
    connectedAt = answeredOnLink ? connectedAt : clock.millis();
    answeredOnLink = true;
    backOffMillis = 0;
    skipBackOff();
  }

  /** When this node sent the latest ping that it has answered. */
  public long answeredPingSentAt() {
    return answeredPingSentAt;
  }

  /**
   * The last time at which the other node certainly heard from this one. It cannot suspect this
   * node until a node timeout later, which is what a primary's lease relies on.
   */
  public long inTouchAt() {
    return Math.max(createdAt, answeredPingSentAt);
  }

  boolean wasSent(long revision) {
    return sentRevision == revision;
  }

  boolean hasConfirmed(long revision) {
    return confirmedRevision == revision;
  }

  /** Whether nothing is asked of it. */
  boolean isIdle() {
    return unanswered.isEmpty();
  }

  /** Counts from the last ping, as the lease does, so that a late answer delays no renewal. */
  boolean isIdleFor(long millis) {
    return isIdle() && answeredPingSentAt < clock.millis() - millis;
  }

  /** Whether a ping on the current link has waited for longer than this. */
  boolean isStuckFor(long millis) {
    return waitingSince != NEVER
        && !unanswered.isEmpty()
        && unanswered.element().sentAt() < clock.millis() - millis;
  }

  /** The wall time of the oldest unanswered ping, on this link or an earlier one, or 0. */
  long pingSentWallMillis() {
    return wall(waitingSince);
  }

  /** The wall time of the last answer, or 0. */
  long pongReceivedWallMillis() {
    return wall(answeredAt);
  }

  private long wall(long time) {
    return time == NEVER ? 0 : clock.wallMillis() - (clock.millis() - time);
  }
}
