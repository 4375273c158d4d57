package io.baton.testkit;

import io.baton.remote.admin.Waiter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Waits for changes to complete, with the unchecked exceptions that suit a test. */
final class Await {
  static final Duration LIMIT = Duration.ofMinutes(1);
  static final Waiter WAITER = Waiter.sleeping(LIMIT);

  /** Work that talks to nodes and waits for them. */
  interface Work {
    void run() throws IOException, InterruptedException;
  }

  private Await() {}

  static void until(String what, BooleanSupplier condition) {
    run(
        () ->
            WAITER.until(
                () ->
                    condition.getAsBoolean()
                        ? Optional.empty()
                        : Optional.of("still waiting until " + what)));
  }

  static void run(Work work) {
    try {
      work.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for the nodes", e);
    }
  }
}
