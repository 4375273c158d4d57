package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.FailoverHost.SyncRole;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Shards;
import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.SlotSet;
import java.util.Set;

/**
 * The primary's side of a manual failover. It holds its clients until the target says that it has
 * taken over, and resumes only when the target can no longer do that:
 *
 * <ol>
 *   <li>After the manual timeout, it writes a higher epoch into its stream. The target drops its
 *       ballot before it acknowledges that record, so the acknowledgement makes it safe to resume.
 *   <li>After twice that time, a silent target is past its own deadline. If most primaries have not
 *       heard that it won, the primary resumes at the higher epoch. A target that was promoted
 *       unheard then loses to that epoch.
 * </ol>
 */
final class ManualFailover {
  private static final long NEVER = Long.MAX_VALUE;

  final Member target;

  private final Bus bus;
  private final Quorum quorum;

  private final Shards shards;
  private final FailoverHost host;
  private final Runnable resume;
  private final long consentedAt;
  private final long timeoutMillis;
  private final long highestBallot;
  private long revokingEpoch;
  private long pollingSince = NEVER;
  private boolean over;

  ManualFailover(Bus bus, Quorum quorum, Shards shards, Member target, Runnable resume) {

    this.bus = bus;
    this.quorum = quorum;
    this.shards = shards;
    this.target = target;
    this.resume = resume;
    host = bus.host().failover();
    consentedAt = bus.clock().millis();
    timeoutMillis = host.policy().manualTimeoutMillis();
    highestBallot = bus.topology().currentEpoch();
    host.handOver(2 * timeoutMillis + bus.host().nodeTimeoutMillis());

    bus.log().info("Holding clients for {} to take over", target);
    bus.host().reached(FailoverPoint.CLIENTS_HELD);
  }

  /**
   * Whether the target may still take over. Until that ends, nothing may be added to the stream.
   */
  boolean isOffered() {
    return revokingEpoch == 0;
  }

  /** Whether this is the target, promoted by this consent and so with all of the stream. */
  boolean ledTo(Member primary) {
    return primary.equals(target) && target.claim().epoch() <= highestBallot && isOffered();
  }

  void advance() {
    long waited = bus.clock().millis() - consentedAt;
    if (waited >= timeoutMillis && isOffered()) {
      revoke();
    }
    if (waited >= 2 * timeoutMillis && pollingSince == NEVER) {
      pollingSince = bus.clock().millis();
      quorum.pingVoters();
    }

    if (pollingSince != NEVER && hasHeardEnough() && !over) {
      if (!shards.isDeposed()) {
        bus.ownership().claim(SlotSet.EMPTY, revokingEpoch);
      }
      giveUp();
    }
  }

  /**
   * A target that was promoted unheard counts as a voter in this node's place. Among an odd number,
   * it could have a majority of its own, and have recorded in-sync sets that no higher epoch may
   * undo.
   */
  private boolean couldSplitTheVoters() {
    return host.syncRole() != SyncRole.OFF && bus.topology().voters() % 2 == 1;
  }

  private boolean hasHeardEnough() {
    return quorum.hasAnsweredSince(pollingSince)
        && (!couldSplitTheVoters()
            || quorum.includes(
                voter ->
                    (voter.isMyself() ? target : voter).contact().answeredPingSentAt()
                        >= pollingSince));
  }

  void end() {
    over = true;
    target.contact().setSignals(Set.of());
    host.releaseClients();
  }

  private void revoke() {
    revokingEpoch = bus.epochs().reserve(0);
    target.contact().setSignals(Set.of());
    if (!host.keeps(SafetyRule.HOLD_OUTLASTS_THE_TARGETS_DEADLINE)) {
      giveUp();
    } else if (host.isInSync(target.id())) {
      host.recordEpoch(revokingEpoch, this::giveUp);
    }
  }

  private void giveUp() {
    if (!over) {
      bus.log().warn("Serving again: {} did not take over in time", target);
      resume.run();
    }
  }
}
