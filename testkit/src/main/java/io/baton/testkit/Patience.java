package io.baton.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits for what a change should soon bring about. */
final class Patience {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final Duration INTERVAL = Duration.ofMillis(10);

  private Patience() {}

  static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .atMost(LIMIT)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(INTERVAL)
        .dontCatchUncaughtExceptions()
        .until(condition);
  }
}
