package io.baton.controller.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.FaultPoints;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;

/**
 * The clock, timers, randomness and node connections that the controller's logic uses. Everything
 * happens on one thread. Once it is closed, no future that it gave out completes, so all work in it
 * just stops.
 */
public final class ControllerSession {
  /** How many nodes are asked at once. */
  private static final int MAX_AT_ONCE = 64;

  private final Clock clock;
  private final Scheduler scheduler;
  private final RandomGenerator random;
  private final Logger log;
  private final NodeClient nodes;
  private boolean closed;

  public ControllerSession(
      Clock clock,
      Scheduler scheduler,
      Dialer dialer,
      RandomGenerator random,
      Logger log,
      FaultPoints faultPoints) {
    this.clock = clock;
    this.scheduler = scheduler;
    this.random = random;
    this.log = log;
    this.nodes = new NodeClient(dialer, scheduler, log, faultPoints);
  }

  public Clock clock() {
    return clock;
  }

  public RandomGenerator random() {
    return random;
  }

  public Logger log() {
    return log;
  }

  public NodeClient nodes() {
    return nodes;
  }

  /** 16 hex digits that will not come up again. */
  public String newName() {
    return HexFormat.of().toHexDigits(random.nextLong());
  }

  public void later(long millis, Runnable task) {
    scheduler.schedule(
        millis,
        () -> {
          if (!closed) {
            task.run();
          }
        });
  }

  public CompletableFuture<Long> sleep(long millis) {
    var awake = new CompletableFuture<Long>();
    later(millis, () -> awake.complete(millis));
    return awake;
  }

  /** Does something for each item, a few at a time, and gives the results in the items' order. */
  public static <T, R> CompletableFuture<List<R>> forEach(
      List<T> items, Function<T, CompletableFuture<R>> action) {
    List<CompletableFuture<R>> results = new ArrayList<>();
    for (T item : items) {
      CompletableFuture<?> turn =
          results.size() < MAX_AT_ONCE
              ? completedFuture(item)
              : results.get(results.size() - MAX_AT_ONCE);
      results.add(turn.thenCompose(_ -> action.apply(item)));
    }
    return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> results.stream().map(CompletableFuture::resultNow).toList());
  }

  public boolean isClosed() {
    return closed;
  }

  public void close() {
    closed = true;
    nodes.close();
  }
}
