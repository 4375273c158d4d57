package io.baton.node.failover;

import static io.baton.node.config.Directives.CLUSTER_ALLOW_READS_WHEN_DOWN;
import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.Node;
import org.jspecify.annotations.Nullable;

/**
 * Stops a node from serving once most primaries have not heard from it for the node timeout, since
 * they may have replaced it. Commands wait at first: after a pause, one round of pings will tell.
 */
public final class Lease {
  private static final long POLL_MILLIS = 2;

  private final Node node;
  private @Nullable TimedHold held;
  private long checkedMillis;

  public Lease(Node node) {
    this.node = node;
  }

  /** Comes before every command, because after a pause a command may run ahead of any timer. */
  public void checkIfTimeHasPassed() {
    long now = node.dataset().expiry().now();
    if (now != checkedMillis) {
      checkedMillis = now;
      check();
    }
  }

  public void check() {
    boolean cutOff =
        node.cluster().failover().isCutOff() && node.keeps(SafetyRule.CUT_OFF_PRIMARY_STOPS);
    if (cutOff && held == null) {
      stop();
    } else if (!cutOff && held != null) {
      node.log().info("In touch with the cluster again");
      held.end();
      held = null;
    }
  }

  /** Whether commands are being refused. */
  public boolean isLost() {
    return held != null && held.isRefusing();
  }

  private void stop() {
    node.log().warn("Not serving: this node is out of touch with most primaries, or was replaced");
    boolean reads = node.settings().get(CLUSTER_ALLOW_READS_WHEN_DOWN);
    held =
        new TimedHold(
            node,
            !reads,
            node.settings().get(CLUSTER_NODE_TIMEOUT) / 2,
            "CLUSTERDOWN The cluster is down" + (reads ? " and only accepts read commands" : ""));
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
