package io.baton.node.role;

import static io.baton.node.config.Directives.GROUP_FAILOVER_TIMEOUT;

import io.baton.node.config.Settings;
import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Clock;

/**
 * A member's books on the lease of its group's primary.
 *
 * <p>With each status a primary offers a time on its own clock, a little less than the failover
 * timeout ahead. The controller or a replica renews the lease by sending that time back, and helps
 * to choose no successor for the whole timeout after it heard the offer. So however late a renewal
 * arrives, the lease ends before anyone else can lead.
 */
final class GroupLease {
  /** The part of the timeout that a lease lasts. The rest is for clocks that run apart. */
  private static final double SHARE = 0.9;

  private final Settings settings;
  private final Clock clock;
  private long untilMillis;
  private long leaderHeardMillis;
  private long leadersTimeoutMillis;

  /** The epoch of an election that this replica has agreed to. It renews no earlier primary. */
  private long fenceEpoch;

  GroupLease(Settings settings, Clock clock) {
    this.settings = settings;
    this.clock = clock;
    this.untilMillis = clock.millis();
    this.leaderHeardMillis = clock.millis();
    settings.onChange(GROUP_FAILOVER_TIMEOUT, () -> untilMillis = Math.min(untilMillis, offer()));
  }

  long offer() {
    return clock.millis() + (long) (SHARE * settings.get(GROUP_FAILOVER_TIMEOUT));
  }

  void renew(long offered) {
    untilMillis = Math.max(untilMillis, Math.min(offered, offer()));
  }

  long untilMillis() {
    return untilMillis;
  }

  boolean hasLapsed() {
    return clock.millis() >= untilMillis;
  }

  /** This node's own, or its primary's if that is longer. */
  long timeoutMillis() {
    return Math.max(settings.get(GROUP_FAILOVER_TIMEOUT), leadersTimeoutMillis);
  }

  long leaderSilenceMillis() {
    return clock.millis() - leaderHeardMillis;
  }

  /** Says that a primary has answered, and returns whether this replica may renew its lease. */
  boolean heard(GroupStatus leader) {
    leaderHeardMillis = clock.millis();
    leadersTimeoutMillis = leader.failoverTimeoutMillis();
    fenceEpoch = leader.epoch() >= fenceEpoch ? 0 : fenceEpoch;
    return fenceEpoch == 0;
  }

  /** A new role begins the count anew, since whoever leads now starts with a lease. */
  void roleChanged(boolean leads) {
    leaderHeardMillis = clock.millis();
    untilMillis = clock.millis();
    if (leads) {
      leadersTimeoutMillis = 0;
      fenceEpoch = 0;
    }
  }

  /** Agrees to an election, unless a lease that this node renewed may still run. */
  boolean fence(long epoch) {
    boolean silent = leaderSilenceMillis() >= timeoutMillis();
    fenceEpoch = silent ? Math.max(fenceEpoch, epoch) : fenceEpoch;
    return silent;
  }

  long fenceEpoch() {
    return fenceEpoch;
  }

  void liftFence() {
    fenceEpoch = 0;
  }
}
