package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.Signal;
import io.baton.cluster.wire.Message;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a replica to replace one primary.
 *
 * <pre>
 * rank delay ⇄ ballot open → won ──────────────────────────────→ promoted
 *                             └→ asked the primary → consented ──┘   (planned only)
 * </pre>
 *
 * <p>In a planned failover the replica collects its votes <i>before</i> the primary holds its
 * clients. So clients never wait for a voter's disk, or for an election that cannot be won.
 */
final class Election {
  /** Why the replica stands. */
  enum Kind {
    /** The primary has failed. */
    AUTOMATIC,
    /** The primary hands over, and nothing is lost. */
    PLANNED,
    /** In synchronous mode: the in-sync set has this replica as its leader. */
    CLAIMED,
    /** An operator says so, whatever the primary does. */
    FORCED
  }

  static final long MIN_BALLOT_MILLIS = 2000;
  private static final long NONE = -1;

  final Kind kind;
  final Member primary;

  private final Bus bus;
  private final Quorum quorum;
  private final Eligibility eligibility;
  private final Clock clock;
  private final long begunAt;
  private final Promotion promotion;
  private @Nullable Ballot ballot;
  private long retryAt;
  private long askedPrimaryAt = NONE;
  private long consentOffset = NONE;
  private int contests;
  private boolean promoting;

  /** Makes the replica the primary. */
  interface Promotion {
    void won(Election election, long epoch);
  }

  Election(Bus bus, Quorum quorum, Eligibility eligibility, Kind kind, Promotion promotion) {
    this.bus = bus;
    this.quorum = quorum;
    this.eligibility = eligibility;
    this.kind = kind;
    this.promotion = promotion;
    clock = bus.clock();
    primary = bus.topology().primaryOf(bus.topology().myself());
    begunAt = clock.millis();
    retryAt = begunAt;
  }

  static long ballotMillis(ClusterHost host) {
    return Math.max(MIN_BALLOT_MILLIS, 2 * host.nodeTimeoutMillis());
  }

  /** Past this time the primary may have resumed, so it is checked just before each step. */
  boolean isOverdue() {
    return kind != Kind.AUTOMATIC
        && clock.millis() - begunAt > bus.host().failover().policy().manualTimeoutMillis();
  }

  /** What it is waiting for, for the log. */
  String blockedReason() {
    if (ballot == null || !quorum.includes(ballot::hasVoteOf)) {
      return "no majority of primaries voted";
    }
    return consentOffset == NONE
        ? "the primary did not consent"
        : "this replica did not catch up with the primary";
  }

  void advance() {
    if (ballot != null && ballot.epoch <= primary.claim().epoch()) {
      withdraw();
    }
    long now = clock.millis();
    if (ballot == null && now >= retryAt && now >= begunAt + rankDelayMillis()) {
      ballot = new Ballot(bus, wantedClaim(), kind != Kind.AUTOMATIC);
      bus.log().info("Standing to replace {} at epoch {} ({})", primary, ballot.epoch, kind);
      bus.host()
          .reached(
              kind == Kind.PLANNED
                  ? FailoverPoint.PLANNED_ELECTION_STARTED
                  : FailoverPoint.ELECTION_STARTED);
    }
    if (ballot == null) {
      return;
    }
    if (!quorum.includes(ballot::hasVoteOf)) {
      pursue(ballot, now);
    } else if (kind == Kind.PLANNED && !hasAllOfThePrimary()) {
      askPrimary(now);
    } else if (!promoting) {
      promoting = true;
      Ballot won = ballot;
      bus.host().failover().whenOpenMovesAreSaved(() -> promoteIfStillOpen(won));
    }
  }

  /** Gives up the ballot, even if it is won. The next has a higher epoch. */
  void withdraw() {
    ballot = null;
    promoting = false;
    askedPrimaryAt = NONE;
    consentOffset = NONE;
  }

  void hearVote(Member voter, Message.Header vote) {
    if (ballot != null) {
      ballot.count(voter, vote);
    }
  }

  void hearRival(Message.Header request) {
    if (ballot != null) {
      ballot.hearRival(request);
    }
  }

  /**
   * Takes the primary's consent. A heartbeat with a lower epoch than this ballot's answers an
   * earlier ballot.
   */
  void hearPrimary(Message.Header header) {
    if (ballot != null
        && askedPrimaryAt != NONE
        && header.signals().contains(Signal.PAUSED)
        && header.currentEpoch() >= ballot.epoch) {
      consentOffset = header.replicationOffset();
    }
  }

  private long rankDelayMillis() {
    return kind == Kind.AUTOMATIC ? RankDelay.delayMillis(bus.topology(), bus.host()) : 0;
  }

  private Claim wantedClaim() {
    Claim inherited = eligibility.inheritance();
    SlotSet slots = inherited.slots().minus(eligibility.unsettled());
    for (Member rival : bus.ownership().rivalsOf(inherited)) {
      slots = slots.minus(rival.claim().slots());
    }
    return new Claim(inherited.epoch(), slots);
  }

  /**
   * Retries a ballot that has no majority yet. Each split vote doubles the time that the next one
   * gets, so that voters with slow disks can still answer.
   */
  private void pursue(Ballot open, long now) {
    long patience = Math.min(Bus.TICK_MILLIS << Math.min(contests, 16), ballotMillis(bus.host()));
    if (!open.wanted.equals(wantedClaim())) {
      // Voters have corrected its view, and would refuse the old request for ever.
      withdraw();
    } else if (open.isContested() && now - open.openedAt >= patience) {
      contests++;
      withdraw();
      retryAt = now + bus.random().nextLong(2 * patience);
    } else if (now - open.openedAt > ballotMillis(bus.host())) {
      bus.log().warn("The election at epoch {} timed out, and will be held again", open.epoch);
      withdraw();
      retryAt = now + bus.random().nextLong(MIN_BALLOT_MILLIS / 2);
    } else {
      open.remindVoters();
    }
  }

  /** A primary that restarted has nothing to pass on, and consents at offset 0. */
  private boolean hasAllOfThePrimary() {
    return consentOffset == 0 || consentOffset == bus.host().replicationOffset();
  }

  private void askPrimary(long now) {
    if (consentOffset == NONE
        && (askedPrimaryAt == NONE || now - askedPrimaryAt >= Bus.TICK_MILLIS)) {
      askedPrimaryAt = now;
      primary.contact().send(bus.composer().failoverStart());
    }
  }

  private void promoteIfStillOpen(Ballot won) {
    if (won.equals(ballot) && !isOverdue()) {
      assert kind != Kind.PLANNED || consentOffset != NONE : "a manual failover without consent";
      promotion.won(this, won.epoch);
    }
  }
}
