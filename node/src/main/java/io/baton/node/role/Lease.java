package io.baton.node.role;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.Node;
import org.jspecify.annotations.Nullable;

/**
 * Stops a node from serving once its elector could have replaced it. Commands wait at first: after
 * a pause, one round of messages will tell.
 */
public final class Lease {
  private static final long POLL_MILLIS = 2;

  private final Node node;
  private final Elector elector;
  private @Nullable TimedHold held;
  private long checkedMillis;

  Lease(Node node, Elector elector) {
    this.elector = elector;
    this.node = node;
  }

  /**
   * Comes before every command, because after a pause a command may run ahead of any timer. But not
   * inside a transaction or script, which would be left half done.
   */
  public void checkIfTimeHasPassed() {
    long now = node.dataset().expiry().now();
    if (now != checkedMillis && !node.dataset().propagation().isInAtomic()) {
      checkedMillis = now;
      check();
    }
  }

  public void check() {
    boolean cutOff = elector.hasLeaseLapsed() && node.keeps(SafetyRule.CUT_OFF_PRIMARY_STOPS);
    if (cutOff && held == null) {
      stop();
    } else if (!cutOff && held != null) {
      node.log().info("Serving again: the lease is renewed, or this node is a replica");
      held.end();
      held = null;
    }
  }

  /** Whether commands are being refused. */
  public boolean isLost() {
    return held != null && held.isRefusing();
  }

  private void stop() {
    Elector.Lapse lapse = elector.lapse();
    node.log().warn("Not serving: {}", lapse.cause());
    held = new TimedHold(node, lapse.stopsReads(), lapse.holdMillis(), lapse.error());
    pollWhileHolding(held);
  }

  private void pollWhileHolding(TimedHold begun) {
    if (begun.equals(held) && !begun.isRefusing()) {
      node.environment()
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
