package io.baton.node.role;

import static io.baton.node.config.Directives.GROUP_FAILOVER_TIMEOUT;

import io.baton.node.config.Settings;
import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Clock;

/**
 * The lease of a group's primary, as one member knows it.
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

  /** Starts a lease without a renewal, as if it had been offered some time ago. */
  void grant(long agoMillis) {
    renew(offer() - agoMillis);
  }

  long leftMillis() {
    return Math.max(0, untilMillis - clock.millis());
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
    if (leader.epoch() < fenceEpoch) {
      return false;
    }
    leaderHeardMillis = clock.millis();
    leadersTimeoutMillis = leader.failoverTimeoutMillis();
    fenceEpoch = 0;
    return true;
  }

  /** Ends this node's lease, and counts silence anew, since its successor may start with one. */
  void steppedDown() {
    leaderHeardMillis = clock.millis();
    untilMillis = clock.millis();
  }

  void tookOver() {
    leadersTimeoutMillis = 0;
    fenceEpoch = 0;
  }

  /** Agrees to an election, unless a lease that this node renewed may still run. */
  boolean fence(long epoch, long leaseMillis) {
    boolean silent = leaderSilenceMillis() >= leaseMillis;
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
