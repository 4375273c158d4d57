package io.baton.runtime;

import java.io.IOException;
import java.util.function.Consumer;

/** Does slow work away from the caller's thread, one piece at a time, in the order given. */
public interface Worker {
  /**
   * Queues work, which must touch nothing that the caller goes on using. Exactly one of the two
   * callbacks then runs on the caller's thread, in the order of submission.
   */
  void submit(Work work, Runnable onSuccess, Consumer<IOException> onFailure);

  /** Work that may block. */
  @FunctionalInterface
  interface Work {
    void run() throws IOException;
  }
}
