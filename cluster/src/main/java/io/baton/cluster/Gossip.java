package io.baton.cluster;

import io.baton.protocol.runtime.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Chooses what a heartbeat says about third nodes, and learns from what others say. */
final class Gossip {
  private static final int MIN_RUMOURS = 3;

  /** Time to try a member's new address, while others may still give the old one. */
  private static final long NEW_ADDRESS_GRACE_MILLIS = 1000;

  private final Topology topology;
  private final Roster roster;
  private final Clock clock;
  private final RandomGenerator random;

  Gossip(Topology topology, Roster roster, Clock clock, RandomGenerator random) {
    this.topology = topology;
    this.roster = roster;
    this.clock = clock;
    this.random = random;
  }

  /**
   * A random tenth of the cluster, every member that the listener has not been told of, and those
   * whose failure is still to be acted on. Chance alone would take many heartbeats to cover them.
   */
  List<Message.Rumour> tell(@Nullable Contact listener) {
    List<Message.Rumour> rumours = new ArrayList<>();
    List<Member> candidates = new ArrayList<>();
    for (Member member : topology.members()) {
      if (member.isMyself() || member.contact.equals(listener)) {
        continue;
      }
      boolean news =
          listener != null && member.arrival > listener.toldUpTo && member.address.isKnown();
      if (news || member.isSuspected() || (member.isFailed() && member.isVoter())) {
        rumours.add(about(member));
      } else if (member.contact.isConnected() || member.isFailed()) {
        candidates.add(member);
      }
    }
    int wanted = Math.max(MIN_RUMOURS, topology.members().size() / 10);
    for (int i = 0; i < Math.min(wanted, candidates.size()); i++) {
      Collections.swap(candidates, i, random.nextInt(i, candidates.size()));
      rumours.add(about(candidates.get(i)));
    }
    if (listener != null && listener.knowsMe) {
      listener.toldUpTo = roster.lastArrival();
    }
    return rumours;
  }

  boolean hasUrgentNewsFor(Contact listener) {
    return listener.introduced && listener.knowsMe && listener.toldUpTo < roster.lastArrival();
  }

  void hear(Message.Rumour rumour) {
    if (!rumour.address().isKnown() || roster.isBanned(rumour.id())) {
      return;
    }
    Member member = topology.member(rumour.id());
    if (member == null) {
      Member newcomer = roster.admit(rumour.id(), rumour.address(), new Contact(clock));
      if (newcomer != null) {
        newcomer.primary = rumour.primary();
        newcomer.contact.toldUpTo = roster.lastArrival();
      }
    } else if (isOutOfReach(member) && isInTouch(rumour)) {
      roster.relocate(member, rumour.address());
    }
  }

  private boolean isOutOfReach(Member member) {
    return !member.isMyself()
        && !member.contact.isConnected()
        && member.relocatedAt < clock.millis() - NEW_ADDRESS_GRACE_MILLIS;
  }

  /** Whether the teller gets answers at the address that it gives. */
  private static boolean isInTouch(Message.Rumour rumour) {
    return !rumour.failing() && rumour.pingSent() == 0 && rumour.pongReceived() != 0;
  }

  private static Message.Rumour about(Member member) {
    return new Message.Rumour(
        member.id(),
        member.address,
        member.primary,
        member.isFailing(),
        member.contact.pingSentWallMillis() / 1000,
        member.contact.pongReceivedWallMillis() / 1000);
  }
}
