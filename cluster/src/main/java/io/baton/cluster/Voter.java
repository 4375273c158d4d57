package io.baton.cluster;

import io.baton.runtime.Clock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A primary's side of elections: one vote to an epoch, sent only once it is on disk. */
final class Voter {
  /** For this many node timeouts, no other replica of the same primary gets a vote. */
  private static final int LOYAL_TIMEOUTS = 2;

  private final Topology topology;
  private final Ownership ownership;
  private final Shards shards;
  private final Persistence persistence;
  private final Composer composer;
  private final ClusterHost host;
  private final Clock clock;
  private final Logger log;

  /** Who has the latest vote, once that is durable. */
  private @Nullable NodeId chosen;

  Voter(Bus bus, Shards shards) {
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
   * Candidates ask again and again, so a refusal is not final and a lost vote is sent again. A
   * candidate may count on a primary that has given all its slots away. That one still corrects its
   * view, and votes in its own shard.
   */
  void asked(Member candidate, Message.Header request) {
    long epoch = request.currentEpoch();
    Member primary = request.primaryId() == null ? null : topology.member(request.primaryId());
    if (!topology.myself().primary || primary == null) {
      return;
    }
    if (epoch == persistence.lastVoteEpoch()) {
      if (candidate.id().equals(chosen)) {
        candidate.contact.send(composer.vote(epoch));
      }
      return;
    }
    Member betterInformed = outbidder(primary, request.claim());
    if (betterInformed != null || epoch < topology.currentEpoch()) {
      log.info("No vote for {} at epoch {}: its view is outdated", candidate, epoch);
      candidate.contact.send(composer.update(betterInformed == null ? primary : betterInformed));
    } else if (topology.myself().isVoter() || primary.isMyself()) {
      consider(candidate, primary, request);
    }
  }

  private void consider(Member candidate, Member primary, Message.Header request) {
    long epoch = request.currentEpoch();
    if (request.signals().contains(Signal.FORCED)) {
      vote(candidate, epoch);
    } else if (primary.isFailed() && !isPledgedToAnother(primary, candidate)) {
      primary.pledge = new Pledge(candidate.id(), clock.millis());
      vote(candidate, epoch);
    }
  }

  /** This node's last vote to replace a primary. */
  record Pledge(NodeId candidate, long madeAt) {}

  /**
   * The first may have won without this node having heard yet, and a second would undo its writes.
   */
  private boolean isPledgedToAnother(Member primary, Member candidate) {
    Pledge pledge = primary.pledge;
    return pledge != null
        && !pledge.candidate().equals(candidate.id())
        && clock.millis() - pledge.madeAt() < LOYAL_TIMEOUTS * host.nodeTimeoutMillis();
  }

  /** A member whose claim is newer than what the candidate wants to inherit. */
  private @Nullable Member outbidder(Member primary, Claim wanted) {
    Member successor = shards.successorOf(primary);
    if (successor != null) {
      return successor;
    }
    if (primary.claim.epoch() > wanted.epoch()) {
      return primary;
    }
    return ownership.rivalsOf(wanted).stream().findFirst().orElse(null);
  }

  private void vote(Member candidate, long epoch) {
    chosen = null;
    persistence.setLastVoteEpoch(epoch);
    persistence.save(
        () -> {
          if (epoch == persistence.lastVoteEpoch()) {
            chosen = candidate.id();
          }
          log.info("Voted for {} at epoch {}", candidate, epoch);
          candidate.contact.send(composer.vote(epoch));
        });
  }
}
