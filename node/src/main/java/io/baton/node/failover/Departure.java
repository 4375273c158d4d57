package io.baton.node.failover;

import static io.baton.node.config.Directives.CLUSTER_MANUAL_FAILOVER_TIMEOUT;

import io.baton.cluster.Failover;
import io.baton.node.Node;
import io.baton.protocol.runtime.Scheduler;
import org.jspecify.annotations.Nullable;

/** A primary that is about to stop hands its shard over, and stays a little to redirect clients. */
public final class Departure {
  private static final long POLL_MILLIS = 10;
  private static final long REDIRECT_MILLIS = 1000;

  private final Node node;
  private final Failover failover;
  private final Runnable then;
  private final long deadline;
  private Scheduler.@Nullable Timer timer;

  /** {@code then} runs whether or not a replica took over, and at once if none can. */
  public Departure(Node node, Runnable then) {
    this.node = node;
    this.then = then;
    failover = node.cluster().failover();
    deadline =
        node.environment().clock().millis() + node.settings().get(CLUSTER_MANUAL_FAILOVER_TIMEOUT);
  }

  public void begin() {
    if (node.replication().isReplica()) {
      then.run();
    } else {
      poll();
    }
  }

  public void cancel() {
    failover.seekHeir(false);
    if (timer != null) {
      timer.cancel();
    }
  }

  private void poll() {
    Scheduler scheduler = node.environment().scheduler();
    if (node.replication().isReplica()) {
      cancel();
      timer = scheduler.schedule(REDIRECT_MILLIS, then);
    } else if (node.environment().clock().millis() < deadline
        && (failover.seekHeir(true) || failover.isSealed())) {
      timer = scheduler.schedule(POLL_MILLIS, this::poll);
    } else {
      cancel();
      then.run();
    }
  }
}
