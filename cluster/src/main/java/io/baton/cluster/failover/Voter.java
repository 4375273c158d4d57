package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.Composer;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Ownership;
import io.baton.cluster.membership.Persistence;
import io.baton.cluster.membership.Shards;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.model.Signal;
import io.baton.cluster.wire.Message;
import io.baton.runtime.Clock;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A primary's side of elections: one vote to an epoch, sent only once it is on disk. */
final class Voter {
  /** For this many node timeouts, no other replica of the same primary gets a vote. */
  private static final int REVOTE_TIMEOUTS = 2;

  private final Topology topology;
  private final Ownership ownership;
  private final Shards shards;
  private final Registers registers;
  private final Doubts doubts;
  private final Persistence persistence;
  private final Composer composer;
  private final ClusterHost host;
  private final Clock clock;
  private final Logger log;

  /** Recent votes, by the primary that they would replace. */
  private final Map<NodeId, RecentVote> recentVotes = new HashMap<>();

  /** Who has the latest vote, once that is durable. */
  private @Nullable NodeId chosen;

  Voter(Bus bus, Shards shards, Registers registers, Doubts doubts) {
    this.doubts = doubts;
    this.registers = registers;
    this.topology = bus.topology();
    this.ownership = bus.ownership();
    this.persistence = bus.persistence();
    this.composer = bus.composer();
    this.host = bus.host();
    this.clock = bus.clock();
    this.log = bus.log();
    this.shards = shards;
  }

  /**
   * Answers a request for a vote. Candidates repeat their requests, so a refusal is not final and a
   * lost vote is sent again. A primary that has given all its slots away may still be a voter in
   * the candidate's view. So it still corrects that view, and votes if the candidate is its own
   * replica.
   */
  void asked(Member candidate, Message.Header request) {
    long epoch = request.currentEpoch();
    Member primary = request.primaryId() == null ? null : topology.member(request.primaryId());
    if (!topology.myself().isPrimary() || primary == null) {
      return;
    }
    if (epoch == persistence.lastVoteEpoch()) {
      if (candidate.id().equals(chosen)) {
        sendVote(candidate, epoch);
      }
      return;
    }
    Member betterInformed = outbidder(primary, request.claim());
    if (betterInformed != null || epoch < topology.currentEpoch()) {
      log.info("No vote for {} at epoch {}: its view is outdated", candidate, epoch);
      candidate.contact().send(composer.update(betterInformed == null ? primary : betterInformed));
    } else if (topology.myself().isVoter() || primary.isMyself()) {
      consider(candidate, primary, request);
    }
  }

  private void consider(Member candidate, Member primary, Message.Header request) {
    long epoch = request.currentEpoch();
    if (request.signals().contains(Signal.FORCED)) {
      doubts.add(primary, candidate, host.failover().policy().manualTimeoutMillis());
      vote(candidate, epoch);
    } else if (registers.latestOf(primary).isOn()
        && host.failover().keeps(SafetyRule.ONLY_RECORDED_MEMBERS_LEAD)) {
      // It has not heard that its shard is synchronous, where the in-sync set names the successor.
      registers.tellAll(candidate);
    } else if (primary.isFailed() && !hasJustVotedForAnother(primary, candidate)) {
      doubts.add(primary, candidate, Election.ballotMillis(host));
      recentVotes.put(primary.id(), new RecentVote(candidate.id(), clock.millis()));
      vote(candidate, epoch);
    }
  }

  /** This node's last vote to replace a primary. */
  private record RecentVote(NodeId candidate, long madeAt) {}

  /**
   * The earlier candidate may have won without this node having heard yet. A second winner would
   * undo its writes.
   */
  private boolean hasJustVotedForAnother(Member primary, Member candidate) {
    long oldest = clock.millis() - REVOTE_TIMEOUTS * host.nodeTimeoutMillis();
    recentVotes.values().removeIf(recent -> recent.madeAt() <= oldest);
    RecentVote recent = recentVotes.get(primary.id());
    return recent != null && !recent.candidate().equals(candidate.id());
  }

  /** A member whose claim is newer than what the candidate wants to inherit. */
  private @Nullable Member outbidder(Member primary, Claim wanted) {
    Member successor = shards.successorOf(primary);
    if (successor != null) {
      return successor;
    }
    if (primary.claim().epoch() > wanted.epoch()) {
      return primary;
    }
    return ownership.rivalsOf(wanted).stream().findFirst().orElse(null);
  }

  private void vote(Member candidate, long epoch) {
    assert epoch > persistence.lastVoteEpoch() : "a second vote at epoch " + epoch;
    chosen = null;
    persistence.setLastVoteEpoch(epoch);
    persistence.save(
        () -> {
          if (epoch == persistence.lastVoteEpoch()) {
            chosen = candidate.id();
          }
          log.info("Voted for {} at epoch {}", candidate, epoch);
          host.reached(FailoverPoint.VOTE_SAVED);
          sendVote(candidate, epoch);
        });
  }

  private void sendVote(Member candidate, long epoch) {
    registers.tellAll(candidate);
    candidate.contact().send(composer.vote(epoch));
  }
}
