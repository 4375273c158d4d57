package io.baton.cluster.membership;

import io.baton.cluster.wire.Message;
import io.baton.runtime.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Chooses what a heartbeat says about third nodes, and learns from what others say. */
final class Gossip {
  static final int MIN_ENTRIES = 3;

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
   * The members that the listener has not been told of, and those whose failure is still to be
   * acted on: chance alone would take many heartbeats to cover them. Then a random tenth of the
   * cluster.
   *
   * @param brief whether to name every failing member and none at random, so that the list stays
   *     the same from one heartbeat to the next
   */
  List<Message.GossipEntry> tell(@Nullable Contact listener, boolean brief) {
    List<Member> members = topology.members();
    int sampleSize = brief ? 0 : Math.max(MIN_ENTRIES, members.size() / 10);
    List<Message.GossipEntry> entries = new ArrayList<>(sampleSize);
    long toldUpTo = listener == null ? Long.MAX_VALUE : listener.toldUpTo;
    Predicate<Member> isThird = member -> !member.isMyself() && !member.contact.equals(listener);
    Predicate<Member> isDue =
        member ->
            (member.arrival > toldUpTo && member.address.isKnown())
                || member.isSuspected()
                || (member.isFailed() && (brief || member.isVoter()));
    for (Member member : toldUpTo < roster.lastArrival() ? members : topology.failing()) {
      if (isThird.test(member) && isDue.test(member)) {
        entries.add(about(member));
      }
    }
    if (!brief) {
      int goal = entries.size() + sampleSize;
      int first = random.nextInt(members.size());
      for (int i = 0; i < members.size() && entries.size() < goal; i++) {
        Member member = members.get((first + i) % members.size());
        if ((member.contact.isConnected() || member.isFailed())
            && isThird.test(member)
            && !isDue.test(member)) {
          entries.add(about(member));
        }
      }
    }
    if (listener != null && listener.knowsMe) {
      listener.toldUpTo = roster.lastArrival();
    }
    return entries;
  }

  boolean hasUrgentNewsFor(Contact listener) {
    return listener.introduced && listener.knowsMe && listener.toldUpTo < roster.lastArrival();
  }

  void hear(Contact teller, Message.GossipEntry entry) {
    Member member = topology.member(entry.id());
    if (member != null
        && entry.failing()
        && member.contact.isConnected()
        && !member.address.equals(entry.address())) {
      // The sender has an old address for it, so our next heartbeat to the sender names it again.
      teller.toldUpTo = Math.min(teller.toldUpTo, member.arrival - 1);
    }
    if (!entry.address().isKnown() || roster.isBanned(entry.id())) {
      return;
    }
    if (member == null) {
      Member newcomer = roster.admit(entry.id(), entry.address(), new Contact(clock));
      if (newcomer != null) {
        newcomer.primary = entry.primary();
        newcomer.contact.toldUpTo = roster.lastArrival();
      }
    } else if (isOutOfReach(member) && isInTouch(entry)) {
      roster.relocate(member, entry.address());
    }
  }

  /**
   * Takes an authenticated node's word that a member has authenticated. Otherwise anyone could pose
   * as a member that is down, to a node that joined after it.
   */
  void hearFromAuthenticated(Message.GossipEntry entry) {
    Member member = topology.member(entry.id());
    if (entry.authenticated()
        && member != null
        && !member.isMyself()
        && !member.contact.isConnected()) {
      topology.setAuthenticated(member, true);
    }
  }

  private boolean isOutOfReach(Member member) {
    return !member.isMyself()
        && !member.contact.isConnected()
        && member.relocatedAt < clock.millis() - NEW_ADDRESS_GRACE_MILLIS;
  }

  /** Whether the teller gets answers at the address that it gives. */
  private static boolean isInTouch(Message.GossipEntry entry) {
    return !entry.failing() && entry.pingSent() == 0 && entry.pongReceived() != 0;
  }

  private static Message.GossipEntry about(Member member) {
    // Nobody reads a failing member's times. Leaving them out keeps the entry the same, so that
    // heartbeats can stay compact.
    boolean failing = member.isFailing();
    return new Message.GossipEntry(
        member.id(),
        member.address,
        member.primary,
        failing,
        member.authenticated,
        failing ? 0 : member.contact.pingSentWallMillis() / 1000,
        failing ? 0 : member.contact.pongReceivedWallMillis() / 1000);
  }
}
