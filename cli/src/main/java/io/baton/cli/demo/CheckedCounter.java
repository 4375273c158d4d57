package io.baton.cli.demo;

import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.Waiting;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A client that raises one counter without pause, rides out crashes, and notes when it falls back.
 */
public final class CheckedCounter {
  private static final Duration RETRY = Duration.ofMillis(10);

  private final Endpoint seed;
  private final String key;
  private final AtomicLong acknowledged = new AtomicLong();
  private final CompletableFuture<Void> end;
  private volatile boolean stopping;
  private long value;
  private long lost;
  private long answeredNanos = System.nanoTime();
  private long outageNanos;

  /** The seed must outlive the crashes. */
  public CheckedCounter(Endpoint seed, String key) {
    this.seed = seed;
    this.key = key;
    this.end = CompletableFuture.runAsync(this::run, Thread.ofPlatform().daemon()::start);
  }

  /** Waits until a write that is sent from now on has been acknowledged. */
  public void awaitProgress(Duration limit) throws IOException, InterruptedException {
    long wanted = acknowledged.get() + 2;
    Waiting.until(
        limit,
        () ->
            acknowledged.get() >= wanted ? Optional.empty() : Optional.of("no node serves " + key));
  }

  /** The figures are final after this. */
  public void stop() {
    stopping = true;
    end.join();
  }

  public long acknowledged() {
    return acknowledged.get();
  }

  public long lost() {
    return lost;
  }

  public Duration longestOutage() {
    return Duration.ofNanos(outageNanos);
  }

  private void run() {
    while (!stopping) {
      try (var client = new PlainClient(seed)) {
        while (!stopping && client.call("INCR", key) instanceof Reply.Int(long next)) {
          answered(next);
        }
      } catch (IOException _) {
        // Its node has died. The seed will name the successor.
      }
      LockSupport.parkNanos(RETRY.toNanos());
    }
  }

  /** A write that got no reply may have run, so the counter may also leap. */
  private void answered(long next) {
    long now = System.nanoTime();
    outageNanos = Math.max(outageNanos, now - answeredNanos);
    answeredNanos = now;
    lost += Math.max(0, value + 1 - next);
    value = next;
    acknowledged.incrementAndGet();
  }
}
