package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.Message;
import java.util.HashSet;
import java.util.Set;

/** One round of an election: an epoch, and the votes for this node to take it. */
final class Ballot {
  final long epoch;
  final long openedAt;
  final Claim wanted;

  private final Bus bus;
  private final Message request;
  private final Set<NodeId> votes = new HashSet<>();
  private long askedAt;
  private boolean shared;

  /** Asks every node, so that other candidates hear of the epoch too. */
  Ballot(Bus bus, Claim wanted, boolean forced) {
    this.bus = bus;
    this.wanted = wanted;
    epoch = bus.epochs().reserve(0);
    openedAt = bus.clock().millis();
    askedAt = openedAt;
    request = bus.composer().voteRequest(wanted, forced);
    bus.topology().members().forEach(member -> member.contact().send(request));
  }

  /** A voter may have refused only because it had not yet heard that the primary has failed. */
  void remindVoters() {
    long now = bus.clock().millis();
    if (now - askedAt >= Math.max(Bus.TICK_MILLIS, (askedAt - openedAt) / 2)) {
      askedAt = now;
      for (Member member : bus.topology().members()) {
        if (member.isVoter() && !hasVoteOf(member)) {
          member.contact().send(request);
        }
      }
    }
  }

  /** Valkey's vote names the voter's current epoch, and Baton's the one that it voted in. */
  void count(Member voter, Message.Header vote) {
    if (vote.baton() ? vote.currentEpoch() == epoch : vote.currentEpoch() >= epoch) {
      votes.add(voter.id());
    }
  }

  boolean hasVoteOf(Member voter) {
    return votes.contains(voter.id());
  }

  void hearRival(Message.Header request) {
    shared |= request.currentEpoch() == epoch;
  }

  /** Whether voters have given its epoch to another candidate, or have moved past it. */
  boolean isContested() {
    return shared || bus.topology().currentEpoch() > epoch;
  }
}
