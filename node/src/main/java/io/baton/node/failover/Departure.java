package io.baton.node.failover;

import static io.baton.node.config.Directives.CLUSTER_MANUAL_FAILOVER_TIMEOUT;

import io.baton.cluster.Failover;
import io.baton.node.Node;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A primary that is about to stop hands over, and stays until clients have taken the hint. */
public final class Departure {
  private static final long POLL_MILLIS = 10;
  private static final long STANDALONE_TIMEOUT_MILLIS = 5000;

  /** Clients count as gone when none has been redirected for this long. */
  private static final long QUIET_MILLIS = 1000;

  private static final long MAX_DRAIN_MILLIS = 10_000;

  private final Node node;
  private final Clock clock;
  private final Runnable then;
  private final long begunMillis;
  private Scheduler.@Nullable Timer timer;

  /** {@code then} runs whether or not a replica took over, and at once if none can. */
  public Departure(Node node, Runnable then) {
    this.node = node;
    this.clock = node.environment().clock();
    this.then = then;
    this.begunMillis = clock.millis();
  }

  public void begin() {
    if (!node.isClustered() && node.switchovers().seekHeir(STANDALONE_TIMEOUT_MILLIS)) {
      awaitSwitchover();
    } else if (node.isClustered() && !node.replication().isReplica()) {
      awaitFailover();
    } else {
      then.run();
    }
  }

  public void cancel() {
    if (node.isClustered()) {
      node.cluster().failover().seekHeir(false);
    }
    if (timer != null) {
      timer.cancel();
    }
  }

  private void awaitSwitchover() {
    if (node.switchovers().isRunning()) {
      later(POLL_MILLIS, this::awaitSwitchover);
    } else {
      finish();
    }
  }

  private void awaitFailover() {
    Failover failover = node.cluster().failover();
    if (!node.replication().isReplica()
        && clock.millis() - begunMillis < node.settings().get(CLUSTER_MANUAL_FAILOVER_TIMEOUT)
        && (failover.seekHeir(true) || failover.isSealed())) {
      later(POLL_MILLIS, this::awaitFailover);
    } else {
      finish();
    }
  }

  private void finish() {
    cancel();
    if (node.replication().isReplica()) {
      drain(clock.millis() + MAX_DRAIN_MILLIS);
    } else {
      then.run();
    }
  }

  private void drain(long deadline) {
    long before = redirects();
    later(
        QUIET_MILLIS,
        () -> {
          if (redirects() == before || clock.millis() >= deadline) {
            then.run();
          } else {
            drain(deadline);
          }
        });
  }

  private long redirects() {
    Map<String, Long> errors = node.stats().errors();
    return errors.getOrDefault("MOVED", 0L) + errors.getOrDefault("REDIRECT", 0L);
  }

  private void later(long millis, Runnable task) {
    timer = node.environment().scheduler().schedule(millis, task);
  }
}
