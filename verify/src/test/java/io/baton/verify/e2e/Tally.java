package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A client that raises counters and checks every reply. During a fault, commands may fail, and the
 * shard that it hit may lose what it acknowledged since the last calm. Nothing else may go wrong.
 */
final class Tally implements AutoCloseable {
  private static final int KEYS = 200;

  private final StockClient client;
  private final String name;
  private final long[] acknowledged = new long[KEYS];

  /** What each counter had when the replicas were last known to have it too. */
  private final long[] safe = new long[KEYS];

  private final AtomicLong laps = new AtomicLong();
  private final CompletableFuture<Void> end;
  private volatile boolean stopped;
  private volatile boolean troubled;
  private volatile SlotSet atRisk = SlotSet.EMPTY;
  private volatile long[] lastLap = new long[KEYS];
  private volatile long writes;
  private volatile long errors;
  private volatile long lost;

  Tally(StockClient.Library library, Endpoint seed) {
    this.client = StockClient.connect(library, seed);
    this.name = library.name();
    this.end = CompletableFuture.runAsync(this::run, Thread.ofPlatform().daemon()::start);
  }

  /** All that is acknowledged so far, to be declared safe once the replicas have it. */
  long[] mark() {
    return lastLap;
  }

  void beginFault(long[] replicated, SlotSet slots) {
    System.arraycopy(replicated, 0, safe, 0, KEYS);
    atRisk = slots;
    troubled = true;
  }

  /** Waits until every counter has been raised since the cluster healed. */
  void endFault() {
    awaitCleanLap();
    troubled = false;
    atRisk = SlotSet.EMPTY;
  }

  /** Throws what the client has met. */
  void awaitCleanLap() {
    long wanted = laps.get() + 2;
    await(name + " makes a lap without an error")
        .atMost(Duration.ofMinutes(3))
        .until(() -> laps.get() >= wanted || end.isDone());
    end.getNow(null);
  }

  @Override
  public String toString() {
    return "%s: %,d writes; in faults %,d errors and %,d writes lost"
        .formatted(name, writes, errors, lost);
  }

  @Override
  public void close() {
    stopped = true;
    try (client) {
      end.join();
    }
  }

  private void run() {
    while (!stopped) {
      long errorsBefore = errors;
      for (int key = 0; key < KEYS; key++) {
        raise(key);
      }
      lastLap = acknowledged.clone();
      if (errors == errorsBefore) {
        laps.incrementAndGet();
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes.
  private void raise(int key) {
    String counter = name + ":" + key;
    long value;
    try {
      value = client.incr().applyAsLong(counter);
    } catch (RuntimeException e) {
      if (!troubled) {
        throw e;
      }
      errors++;
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      return;
    }
    long expected = acknowledged[key] + 1;
    if (!troubled) {
      assertThat(value).as(counter).isEqualTo(expected);
    } else {
      // The libraries send a command again when its reply is lost, so it may count twice.
      boolean mayLose = atRisk.contains(KeySlot.of(counter.getBytes(UTF_8)));
      assertThat(value).as(counter).isGreaterThanOrEqualTo(mayLose ? safe[key] + 1 : expected);
      lost += Math.max(0, expected - value);
    }
    acknowledged[key] = value;
    writes++;
  }
}
