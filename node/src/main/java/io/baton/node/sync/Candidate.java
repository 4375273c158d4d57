package io.baton.node.sync;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.protocol.peer.InSyncSet;
import io.baton.runtime.Clock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * When a member that does not lead asks to. It does so once its primary is gone, and the lease that
 * it has granted has run out. The election that follows only tells the other nodes.
 */
final class Candidate {
  /** The rest beyond the lease is for clocks whose speeds differ by up to a tenth. */
  private static final long OUTWAIT_MILLIS = Term.LEASE_MILLIS + Term.LEASE_MILLIS / 8;

  private static final long RANK_MILLIS = 150;
  private static final long NEVER = Long.MAX_VALUE;

  private final Clock clock;
  private final Replication replication;
  private final SyncElector elector;
  private final SetRecord record;
  private final Tokens tokens;
  private final Predicate<SafetyRule> keeps;

  /** A process that has just started may have granted a lease in its last life. */
  private long grantedMillis;

  private long orphanedMillis = NEVER;

  Candidate(
      Clock clock,
      Replication replication,
      SyncElector elector,
      SetRecord record,
      Tokens tokens,
      Predicate<SafetyRule> keeps) {
    this.clock = clock;
    this.replication = replication;
    this.elector = elector;
    this.record = record;
    this.tokens = tokens;
    this.keeps = keeps;
    this.grantedMillis = clock.millis();
  }

  /** Says that a primary's heartbeat has come, whose acknowledgement renews its lease. */
  void granted() {
    grantedMillis = clock.millis();
    orphanedMillis = NEVER;
  }

  /** Whether no other node can still serve under a lease of this one's. */
  boolean hasOutwaitedLease() {
    return clock.millis() >= leaseEndMillis();
  }

  /** What to ask the elector now, if anything. */
  @Nullable InSyncSet proposal() {
    InSyncSet known = record.known();
    if (record.isLeader() || !isOrphaned()) {
      orphanedMillis = NEVER;
      return record.isOutdated() || record.isInDoubt() ? record.question() : null;
    }
    if (orphanedMillis == NEVER) {
      orphanedMillis = clock.millis();
      elector.orphaned();
    }
    if (!record.mayPropose()) {
      return null;
    }
    if (known == null || !known.isOn() || !isElectable()) {
      return record.question();
    }
    if (!elector.mayStand()) {
      return null;
    }
    boolean led = tokens.owns(known.leader());
    if (led && wasPrimary()) {
      return record.claim(known, /* replaces= */ false);
    }
    long dueMillis = Math.max(leaseEndMillis(), orphanedMillis) + elector.rank() * RANK_MILLIS;
    return clock.millis() >= dueMillis ? record.claim(known, /* replaces= */ !led) : null;
  }

  private boolean isElectable() {
    return record.isMember()
        || !keeps.test(
            wasPrimary()
                ? SafetyRule.SHARD_WITHOUT_A_MEMBER_STAYS_DOWN
                : SafetyRule.ONLY_RECORDED_MEMBERS_LEAD);
  }

  private boolean wasPrimary() {
    PrimaryLink link = replication.primary();
    return link == null || link.endpoint().equals(PrimaryLink.NOBODY);
  }

  private boolean isOrphaned() {
    PrimaryLink link = replication.primary();
    return link == null
        || link.isPrimaryGone()
        || (elector.hasPrimaryFailed() && !link.isReceivingSnapshot());
  }

  private long leaseEndMillis() {
    return grantedMillis
        + (keeps.test(SafetyRule.SUCCESSOR_OUTWAITS_THE_LEASE) ? OUTWAIT_MILLIS : 0);
  }
}
