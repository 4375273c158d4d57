package io.baton.cli.local;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Polls until nothing stands in the way. */
public final class Waiting {
  private static final Duration INTERVAL = Duration.ofMillis(20);

  /** Says what is still missing, or gives nothing once the wait is over. */
  @FunctionalInterface
  public interface Obstacle {
    Optional<String> find() throws IOException;
  }

  private Waiting() {}

  /** Throws, with the last obstacle, if the time runs out. */
  public static void until(Duration limit, Obstacle obstacle)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    for (var found = obstacle.find(); found.isPresent(); found = obstacle.find()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        throw new IOException("after " + limit.toSeconds() + " s, " + found.get());
      }
      Thread.sleep(INTERVAL);
    }
  }
}
