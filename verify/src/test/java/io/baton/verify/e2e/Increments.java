package io.baton.verify.e2e;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/** Threads that raise one counter without pause, and count what was acknowledged. */
final class Increments implements AutoCloseable {
  static final String KEY = "counter";

  private static final int THREADS = 32;

  private final AtomicLong acknowledged = new AtomicLong();
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private volatile boolean stopped;

  /** {@code step} makes some increments, and says how many. */
  Increments(IntSupplier step) {
    Runnable work =
        () -> {
          while (!stopped) {
            acknowledged.addAndGet(step.getAsInt());
          }
        };
    for (int i = 0; i < THREADS; i++) {
      threads.add(CompletableFuture.runAsync(work, Thread.ofPlatform()::start));
    }
  }

  static Increments oneByOne(LongSupplier increment) {
    return new Increments(() -> Long.signum(increment.getAsLong()));
  }

  /** Waits for further acknowledgements. Throws what any thread has met. */
  void awaitProgress() {
    long wanted = acknowledged.get() + 10L * THREADS;
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                acknowledged.get() >= wanted
                    || threads.stream().anyMatch(CompletableFuture::isDone));
    threads.forEach(thread -> thread.getNow(null));
  }

  /** Stops, and gives the number of acknowledged increments. Throws what any thread has met. */
  long finish() {
    close();
    threads.forEach(CompletableFuture::join);
    return acknowledged.get();
  }

  @Override
  public void close() {
    stopped = true;
  }
}
