package io.baton.node.move;

import io.baton.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Deque;

/** How much a source has sent that the target's shard does not have yet, in bytes and in time. */
final class Flow {
  private final Clock clock;
  private final Deque<Mark> unwitnessed = new ArrayDeque<>();
  private long sentBytes;
  private long witnessedBytes;
  private long lastTripMicros;
  private long advancedMillis;

  private record Mark(long sentBytes, long nanos) {}

  Flow(Clock clock) {
    this.clock = clock;
  }

  void sent(long totalBytes) {
    if (gapBytes() == 0) {
      advancedMillis = clock.millis();
    }
    sentBytes = totalBytes;
    unwitnessed.add(new Mark(totalBytes, clock.nanos()));
  }

  /** Returns whether that is news. */
  boolean witnessed(long totalBytes) {
    if (totalBytes <= witnessedBytes || totalBytes > sentBytes) {
      return false;
    }
    witnessedBytes = totalBytes;
    advancedMillis = clock.millis();
    while (!unwitnessed.isEmpty() && unwitnessed.element().sentBytes <= totalBytes) {
      lastTripMicros = ageMicros(unwitnessed.remove());
    }
    return true;
  }

  long witnessedBytes() {
    return witnessedBytes;
  }

  long gapBytes() {
    return sentBytes - witnessedBytes;
  }

  /** How long an end mark sent now would probably take to be witnessed. */
  long drainMicros() {
    return unwitnessed.isEmpty() ? 0 : Math.max(lastTripMicros, ageMicros(unwitnessed.element()));
  }

  /** How long the target has owed something and acknowledged nothing. */
  long stalledMillis() {
    return gapBytes() == 0 ? 0 : clock.millis() - advancedMillis;
  }

  private long ageMicros(Mark mark) {
    return (clock.nanos() - mark.nanos) / 1000;
  }
}
