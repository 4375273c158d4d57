package io.baton.node.role;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.sync.SyncMode;
import org.jspecify.annotations.Nullable;

/**
 * Stops a node from serving once its elector could have replaced it. Commands wait at first: after
 * a pause, one round of messages will tell.
 */
public final class Lease {
  private static final long POLL_MILLIS = 2;

  private final Elector elector;
  private final Environment environment;
  private final Dataset dataset;
  private final RoleHost host;
  private final SyncLease syncLease;
  private @Nullable TimedHold held;
  private long checkedMillis;

  Lease(Elector elector, Environment environment, Dataset dataset, SyncMode sync, RoleHost host) {
    this.syncLease = new SyncLease(sync, dataset.holds(), environment.scheduler(), elector);
    sync.onChange(syncLease::check);
    this.elector = elector;
    this.environment = environment;
    this.dataset = dataset;
    this.host = host;
  }

  /**
   * Comes before every command, because after a pause a command may run ahead of any timer. But not
   * inside a transaction or script, which would be left half done.
   */
  public void checkIfTimeHasPassed() {
    long now = dataset.expiry().now();
    if (now != checkedMillis && !dataset.propagation().isInAtomic()) {
      checkedMillis = now;
      check();
    }
  }

  public void check() {
    syncLease.check();
    boolean cutOff = elector.hasLeaseLapsed() && host.keeps(SafetyRule.CUT_OFF_PRIMARY_STOPS);
    if (cutOff && held == null) {
      stop();
    } else if (!cutOff && held != null) {
      environment.log().info("Serving again: the lease is renewed, or this node is a replica");
      held.end();
      held = null;
    }
  }

  /** Whether commands are being refused. */
  public boolean isLost() {
    return (held != null && held.isRefusing()) || syncLease.isLost();
  }

  /** What a read without keys waits for. Only synchronous mode promises that those are fresh. */
  public @Nullable Hold holdOnAllReads() {
    return syncLease.hold();
  }

  private void stop() {
    Elector.Lapse lapse = elector.lapse();
    environment.log().warn("Not serving: {}", lapse.cause());
    environment.host().reached(NodePoint.LEASE_LAPSED);
    held =
        new TimedHold(
            dataset.holds(),
            environment.scheduler(),
            new TimedHold.Terms(
                lapse.stopsReads(), lapse.holdMillis(), lapse.code(), lapse.detail()));
    pollWhileHolding(held);
  }

  private void pollWhileHolding(TimedHold begun) {
    if (begun.equals(held) && !begun.isRefusing()) {
      environment
          .scheduler()
          .schedule(
              POLL_MILLIS,
              () -> {
                check();
                pollWhileHolding(begun);
              });
    }
  }
}
