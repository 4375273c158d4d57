package io.baton.node.aof;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Those who wait for a batch of writes to be durable, in the order of their batches. */
final class SyncWaiters {
  private final Deque<Waiter> waiters = new ArrayDeque<>();

  private static final class Waiter {
    private long batch;
    private final Runnable onSynced;
    private final @Nullable Consumer<String> onFailed;

    Waiter(long batch, Runnable onSynced, @Nullable Consumer<String> onFailed) {
      this.batch = batch;
      this.onSynced = onSynced;
      this.onFailed = onFailed;
    }
  }

  /** Without {@code onFailed}, the wait outlasts any number of failures. */
  void add(long batch, Runnable onSynced, @Nullable Consumer<String> onFailed) {
    waiters.add(new Waiter(batch, onSynced, onFailed));
  }

  boolean awaitsBatchAfter(long batch) {
    return !waiters.isEmpty() && waiters.getLast().batch > batch;
  }

  void releaseUpTo(long batch) {
    while (!waiters.isEmpty() && waiters.getFirst().batch <= batch) {
      waiters.removeFirst().onSynced.run();
    }
  }

  /** Says that all they wait for is in the base of a new run of batches. */
  void moveToBase() {
    waiters.forEach(waiter -> waiter.batch = 0);
  }

  void fail(String cause) {
    List<Waiter> leaving = waiters.stream().filter(waiter -> waiter.onFailed != null).toList();
    waiters.removeIf(waiter -> waiter.onFailed != null);
    leaving.forEach(waiter -> requireNonNull(waiter.onFailed).accept(cause));
  }
}
