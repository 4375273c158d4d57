package io.baton.cli;

import java.io.IOException;
import org.slf4j.Logger;

/** Whether and how this process warms up. */
final class WarmUps {
  interface Play {
    void play() throws IOException;
  }

  private WarmUps() {}

  static boolean areWanted() {
    return !Boolean.getBoolean("baton.skipWarmUp");
  }

  /** Plays a rehearsal on a thread of its own, and runs {@code then} however that ends. */
  static void begin(Play rehearsal, Logger log, Runnable then) {
    Runnable play =
        () -> {
          try {
            rehearsal.play();
          } catch (IOException e) {
            log.warn(
                "The warm-up failed, so the first commands will be slower: {}", e.getMessage());
          } finally {
            then.run();
          }
        };
    if (areWanted()) {
      Thread.ofPlatform().daemon().name("baton-warm-up").start(play);
    } else {
      then.run();
    }
  }
}
