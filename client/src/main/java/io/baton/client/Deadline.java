package io.baton.client;

import io.valkey.exceptions.JedisConnectionException;
import io.valkey.exceptions.JedisException;
import java.time.Duration;

/** The time that one command has left, and its pauses between tries. */
final class Deadline {
  private static final long MAX_PAUSE_MILLIS = 200;

  private final long endNanos;
  private long pauseMillis;

  Deadline(Duration patience) {
    endNanos = System.nanoTime() + patience.toNanos();
  }

  long nanosLeft() {
    return endNanos - System.nanoTime();
  }

  /** Pauses, at first not at all and then ever longer. Throws once the time is up. */
  void beforeRetry(JedisException cause) {
    if (nanosLeft() <= 0) {
      throw new JedisConnectionException(
          "no primary took the command in time: " + cause.getMessage(), cause);
    }
    try {
      Thread.sleep(pauseMillis);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
    pauseMillis = Math.min(2 * pauseMillis + 1, MAX_PAUSE_MILLIS);
  }

  static JedisException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new JedisException("interrupted before the command was sent", cause);
  }
}
