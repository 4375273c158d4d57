package io.baton.node.role;

import io.baton.node.data.Holds;
import io.baton.node.host.Environment;
import io.baton.node.replication.Replication;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A primary that is about to stop lets a replica catch up, hands over to it, and then redirects
 * clients for as long as they keep coming.
 */
public final class Departure {
  private static final long POLL_MILLIS = 10;

  /** A replica is ready as soon as it is in step, but takes some ticks to become a candidate. */
  private static final long JOINING_MILLIS = 1000;

  /** A replica that gets no further for this long is given up. One that does is waited for. */
  private static final long MAX_STALL_MILLIS = 10_000;

  /** Clients count as gone when none has been redirected for this long. */
  private static final long QUIET_MILLIS = 1000;

  private static final long MAX_DRAIN_MILLIS = 10_000;

  private final Environment environment;
  private final Replication replication;
  private final Elector elector;
  private final Clock clock;
  private final LongSupplier redirects;
  private final Runnable onDrain;
  private final Runnable then;
  private final CatchUp catchUp;
  private Scheduler.@Nullable Timer timer;

  Departure(
      Elector elector,
      Environment environment,
      Replication replication,
      Holds holds,
      LongSupplier redirects,
      Runnable onDrain,
      Runnable then) {
    this.onDrain = onDrain;
    this.environment = environment;
    this.replication = replication;
    this.elector = elector;
    this.clock = environment.clock();
    this.redirects = redirects;
    this.then = then;
    this.catchUp =
        new CatchUp(environment, replication, holds, elector::isCandidate, _ -> beginHandover());
  }

  public void begin() {
    if (elector.awaitsConfirmation()
        || (replication.isReplica() && replication.millisSinceDemotion() < QUIET_MILLIS)) {
      finish();
    } else if (replication.isReplica()) {
      then.run();
    } else {
      awaitCandidate(clock.millis() + JOINING_MILLIS);
    }
  }

  public void cancel() {
    catchUp.cancel();
    elector.stopHandingOver();
    if (timer != null) {
      timer.cancel();
    }
  }

  private void awaitCandidate(long deadline) {
    if (hasCandidate()) {
      later(POLL_MILLIS, this::watchCatchUp);
      catchUp.start();
    } else if (clock.millis() < deadline
        && replication.replicas().stream().anyMatch(replica -> replica.isJoining(JOINING_MILLIS))) {
      later(POLL_MILLIS, () -> awaitCandidate(deadline));
    } else {
      // The elector may know a replica that is not connected just now.
      beginHandover();
    }
  }

  private boolean hasCandidate() {
    return replication.replicas().stream()
        .anyMatch(replica -> replica.has(0) && elector.isCandidate(replica));
  }

  private void watchCatchUp() {
    if (catchUp.stalledMillis() > MAX_STALL_MILLIS) {
      environment.log().warn("No replica takes over: none has got any further for 10 seconds");
      finish();
    } else if (hasCandidate() && !replication.isReplica()) {
      later(POLL_MILLIS, this::watchCatchUp);
    } else {
      beginHandover();
    }
  }

  private void beginHandover() {
    cancel();
    long deadline = clock.millis() + elector.handoverMillis();
    // Not from inside the acknowledgement that ended the catching up.
    later(0, () -> handOver(deadline));
  }

  private void handOver(long deadline) {
    if (!replication.isReplica() && clock.millis() < deadline && elector.handOver()) {
      later(POLL_MILLIS, () -> handOver(deadline));
    } else {
      finish();
    }
  }

  private void finish() {
    if (elector.awaitsConfirmation()) {
      later(POLL_MILLIS, this::finish);
      return;
    }
    cancel();
    if (replication.isReplica()) {
      onDrain.run();
      drain(clock.millis() + MAX_DRAIN_MILLIS);
    } else {
      then.run();
    }
  }

  private void drain(long deadline) {
    long before = redirects.getAsLong();
    later(
        QUIET_MILLIS,
        () -> {
          if (redirects.getAsLong() == before || clock.millis() >= deadline) {
            then.run();
          } else {
            drain(deadline);
          }
        });
  }

  private void later(long millis, Runnable task) {
    timer = environment.scheduler().schedule(millis, task);
  }
}
