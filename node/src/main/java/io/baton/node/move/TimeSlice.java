package io.baton.node.move;

import io.baton.runtime.Clock;

/**
 * The frames that a move may make or apply before clients get their turn. Time counts too, since
 * code that the JVM has not yet compiled is many times slower.
 */
final class TimeSlice {
  private static final int MAX_FRAMES = 8;

  private final Clock clock;
  private final long endNanos;
  private int frames;

  TimeSlice(Clock clock, long nanos) {
    this.clock = clock;
    this.endNanos = clock.nanos() + nanos;
  }

  /** Counts a frame as done. */
  boolean mayGoOn() {
    return ++frames < MAX_FRAMES && clock.nanos() - endNanos < 0;
  }
}
