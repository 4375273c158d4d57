package io.baton.remote.admin;

import java.io.IOException;
import java.time.Duration;

/** Lets time pass, by sleeping or by running a simulated clock, until a condition is met. */
@FunctionalInterface
public interface Waiter {
  /** Throws if the condition is not met in time. */
  void until(Waiting.Condition condition) throws IOException, InterruptedException;

  static Waiter sleeping(Duration limit) {
    return condition -> Waiting.until(limit, condition);
  }
}
