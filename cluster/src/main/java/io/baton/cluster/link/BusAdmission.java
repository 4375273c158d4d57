package io.baton.cluster.link;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.link.Links.Receiver;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.MalformedPacketException;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
import io.baton.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Decides which links may speak to the rest of the bus. Once this node requires a password:
 *
 * <ul>
 *   <li>A link that has proved a password or cluster-bus-secret is believed.
 *   <li>So is the answer of a node that this one set out to meet.
 *   <li>A member that has never authenticated is believed on its ID alone, because Valkey and the
 *       first release of Baton cannot authenticate. Every Baton node is challenged all the same,
 *       and once it has passed, its ID alone is never enough again.
 * </ul>
 *
 * <p>Any other link is <i>pending</i>: what it says is held back and it is told nothing, until it
 * authenticates or is closed.
 */
final class BusAdmission {
  static final int MAX_PENDING_CALLERS = 256;

  /** What all pending links together may have sent. */
  static final int MAX_PENDING_BYTES = 8 << 20;

  private static final int MAX_HELD_MESSAGES = 64;
  private static final long MIN_TIMEOUT_MILLIS = 1000;
  private static final long WARNING_MILLIS = 10_000;

  private static final class Pending {
    final long since;
    final Queue<Message> held = new ArrayDeque<>(1);
    long bytes;

    Pending(long since) {
      this.since = since;
    }
  }

  private final Peers peers;
  private final BusSecurity security;
  private final Receiver receiver;
  private final Clock clock;
  private final Logger log;
  private final Map<BusLink, Pending> pending = new LinkedHashMap<>();

  /** The pending links that were accepted and have never been believed, oldest first. */
  private final SequencedSet<BusLink> callers = new LinkedHashSet<>();

  private long pendingBytes;
  private long nextWarningAt = Long.MIN_VALUE;
  private @Nullable BusPasswords reviewedPasswords;
  private int reviewedMembers;

  BusAdmission(Peers peers, BusSecurity security, Receiver receiver, Clock clock, Logger log) {
    this.peers = peers;
    this.security = security;
    this.receiver = receiver;
    this.clock = clock;
    this.log = log;
  }

  void dialled(BusLink link) {
    if (!isTrusted(link) && mustAuthenticate(link.peer())) {
      // Somebody else may have its address by now, and must not hear what is published.
      link.holdOutput();
      demandProof(link);
    }
  }

  void accepted(BusLink link) {
    if (isTrusted(link)) {
      return;
    }
    if (security.isProtectedFrom(link.remote())) {
      warn(
          link,
          "this node is in protected mode. Give the nodes a password or, if every host that can"
              + " reach them is trusted, set protected-mode to no");
      link.close();
    } else if (security.passwords().required()) {
      pending.put(link, new Pending(clock.millis()));
      callers.add(link);
      if (callers.size() > MAX_PENDING_CALLERS) {
        // The oldest goes, so that idle connections cannot keep members out.
        callers.getFirst().close();
      }
    }
  }

  /** Counts bytes before they are read. It may close any pending link, this one included. */
  void arriving(BusLink link, int bytes) {
    Pending state = link.sender == null ? pending.get(link) : null;
    if (state != null) {
      state.bytes += bytes;
      pendingBytes += bytes;
      while (pendingBytes > MAX_PENDING_BYTES) {
        Collections.max(pending.entrySet(), Comparator.comparingLong(each -> each.getValue().bytes))
            .getKey()
            .close();
      }
    }
  }

  void receive(BusLink link, Packet packet) throws MalformedPacketException {
    switch (packet) {
      case Packet.Challenge challenge -> link.authentication.hear(challenge);
      case Packet.Proof proof -> conclude(link, proof);
      case Message message -> admitOrHold(link, message);
      default -> {
        if (link.sender != null || !pending.containsKey(link)) {
          receiver.received(link, packet);
        }
      }
    }
  }

  void closed(BusLink link) {
    Pending state = endPending(link);
    if (state != null && !state.held.isEmpty()) {
      explainRefusal(link, state.held.element());
    }
  }

  void tick(Collection<BusLink> open, long nodeTimeoutMillis) {
    BusPasswords passwords = security.passwords();
    if (!passwords.equals(reviewedPasswords) || peers.authenticatedEver() != reviewedMembers) {
      reviewedPasswords = passwords;
      reviewedMembers = peers.authenticatedEver();
      if (passwords.equals(BusPasswords.NONE)) {
        // The password was taken away. A later one must be able to arrive node by node.
        peers.clearAuthenticated();
      }
      List.copyOf(open).forEach(this::review);
    }
    long cutOff = clock.millis() - Math.max(nodeTimeoutMillis, MIN_TIMEOUT_MILLIS);
    for (BusLink link : List.copyOf(pending.keySet())) {
      Pending state = pending.get(link);
      if (state == null) {
        continue; // What an earlier link said has closed it.
      }
      // Gossip may have made its sender a member meanwhile.
      if (!passwords.required()
          || (!state.held.isEmpty() && isBelieved(link, state.held.element()))) {
        release(link);
      } else if (state.since < cutOff) {
        link.close();
      }
    }
  }

  private void admitOrHold(BusLink link, Message message) {
    Pending state = pending.get(link);
    if ((state == null || state.held.isEmpty()) && isBelieved(link, message)) {
      deliver(link, message);
    } else if (!message.header().baton()) {
      explainRefusal(link, message);
      link.close();
    } else if (state != null && state.held.size() >= MAX_HELD_MESSAGES) {
      link.close();
    } else {
      demandProof(link).held.add(message);
    }
  }

  private boolean isBelieved(BusLink link, Message message) {
    if (!security.passwords().required() || isTrusted(link)) {
      return true;
    }
    NodeId id = link.expected == null ? message.header().sender() : link.expected;
    if (!peers.isMember(id)) {
      return link.isDialled();
    }
    // A link from before the member first authenticated goes on while it is being challenged.
    return !id.equals(peers.myId()) && (!peers.isAuthenticated(id) || id.equals(link.sender));
  }

  private void deliver(BusLink link, Message message) {
    link.sender = message.header().sender();
    link.baton = message.header().baton();
    if (callers.contains(link)) {
      endPending(link);
    }
    receiver.received(link, message);
    review(link);
  }

  /** Notes a member that has authenticated, and challenges one that must or might. */
  private void review(BusLink link) {
    NodeId peer = link.peer();
    if (peer == null || peer.equals(peers.myId()) || !link.isOpen()) {
      return;
    }
    if (link.authentication.isProved()) {
      peers.setAuthenticated(peer, !security.passwords().equals(BusPasswords.NONE));
    } else if (!isTrusted(link) && mustAuthenticate(peer)) {
      demandProof(link);
    } else if (!isTrusted(link) && link.baton && link.authentication.isWorthTrying()) {
      link.authentication.begin();
    }
  }

  private void conclude(BusLink link, Packet.Proof proof) throws MalformedPacketException {
    switch (link.authentication.hear(proof, peers.myId())) {
      case PROVED -> release(link);
      case WRONG_NODE -> {
        if (link.isDialled()) {
          receiver.reachedInstead(link, requireNonNull(proof.acceptor()));
        }
        link.close();
      }
      case FAILED -> {
        Pending state = pending.get(link);
        if (state == null) {
          review(link);
          return;
        }
        if (state.held.isEmpty()) {
          warn(link, "it has no password in common with this node. Check primaryauth on both");
        }
        link.close();
      }
    }
  }

  private void release(BusLink link) {
    Pending state = endPending(link);
    link.releaseOutput();
    while (state != null && !state.held.isEmpty() && link.isOpen()) {
      admitOrHold(link, state.held.remove());
    }
    review(link);
  }

  private Pending demandProof(BusLink link) {
    Pending state = pending.computeIfAbsent(link, _ -> new Pending(clock.millis()));
    link.authentication.begin();
    return state;
  }

  private @Nullable Pending endPending(BusLink link) {
    callers.remove(link);
    Pending state = pending.remove(link);
    pendingBytes -= state == null ? 0 : state.bytes;
    return state;
  }

  private boolean isTrusted(BusLink link) {
    return link.authentication.isProved() || link.provesSecret;
  }

  private boolean mustAuthenticate(@Nullable NodeId member) {
    return member != null && peers.isAuthenticated(member) && security.passwords().required();
  }

  /** A ping from an unknown node is no news: a newcomer may call before the gossip about it. */
  private void explainRefusal(BusLink link, Message message) {
    NodeId id = message.header().sender();
    if (peers.isMember(id)) {
      warn(link, "node " + id + " must prove the password, and did not. Check its primaryauth");
    } else if (message instanceof Message.Heartbeat heartbeat
        && heartbeat.kind() == Message.Kind.MEET) {
      warn(
          link,
          "it asked to join, and did not prove the password. Give it this node's primaryauth, or"
              + " introduce it by sending CLUSTER MEET to this node");
    }
  }

  /** Nodes dial again and again, so most refusals are not logged. */
  private void warn(BusLink link, String reason) {
    if (clock.millis() >= nextWarningAt) {
      nextWarningAt = clock.millis() + WARNING_MILLIS;
      log.warn("Refused the bus link with {}: {}", link.remote(), reason);
    }
  }
}
