package io.baton.node.move;

import io.baton.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Deque;

/** How much a source has sent that the target's shard does not have yet, in bytes and in time. */
final class Flow {
  private final Clock clock;
  private final Deque<Mark> unreplicated = new ArrayDeque<>();
  private long sentBytes;
  private long replicatedBytes;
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
    unreplicated.add(new Mark(totalBytes, clock.nanos()));
  }

  /** Returns whether that is news. */
  boolean replicated(long totalBytes) {
    if (totalBytes <= replicatedBytes || totalBytes > sentBytes) {
      return false;
    }
    replicatedBytes = totalBytes;
    advancedMillis = clock.millis();
    while (!unreplicated.isEmpty() && unreplicated.element().sentBytes <= totalBytes) {
      lastTripMicros = ageMicros(unreplicated.remove());
    }
    return true;
  }

  long replicatedBytes() {
    return replicatedBytes;
  }

  long gapBytes() {
    return sentBytes - replicatedBytes;
  }

  /** How long an end mark sent now would probably take to be replicated. */
  long drainMicros() {
    return unreplicated.isEmpty() ? 0 : Math.max(lastTripMicros, ageMicros(unreplicated.element()));
  }

  /** How long the target has owed something and acknowledged nothing. */
  long stalledMillis() {
    return gapBytes() == 0 ? 0 : clock.millis() - advancedMillis;
  }

  private long ageMicros(Mark mark) {
    return (clock.nanos() - mark.nanos) / 1000;
  }
}
