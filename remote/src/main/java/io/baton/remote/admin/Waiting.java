package io.baton.remote.admin;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Polls until a condition is met. */
public final class Waiting {
  private static final Duration INTERVAL = Duration.ofMillis(20);

  /** Says what is still missing, or gives nothing once the wait is over. */
  @FunctionalInterface
  public interface Condition {
    Optional<String> unmet() throws IOException;
  }

  private Waiting() {}

  /** Throws, with what was still missing, if the time runs out. */
  public static void until(Duration limit, Condition condition)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    for (var found = condition.unmet(); found.isPresent(); found = condition.unmet()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        throw new IOException("after " + limit.toSeconds() + " s, " + found.get());
      }
      Thread.sleep(INTERVAL);
    }
  }
}
