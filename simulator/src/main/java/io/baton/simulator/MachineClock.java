package io.baton.simulator;

import io.baton.runtime.Clock;

/** A machine's own clock, which may run fast or slow. Only the time of day is the same on all. */
final class MachineClock implements Clock {
  private final Timeline timeline;
  private long driftPpm;
  private long changedNanos;
  private long nanosAtChange;

  MachineClock(Timeline timeline) {
    this.timeline = timeline;
  }

  @Override
  public long wallMillis() {
    return timeline.wallMillis();
  }

  @Override
  public long nanos() {
    long elapsed = timeline.nanos() - changedNanos;
    return nanosAtChange + elapsed + Math.floorDiv(elapsed * driftPpm, 1_000_000);
  }

  void setDrift(long ppm) {
    nanosAtChange = nanos();
    changedNanos = timeline.nanos();
    driftPpm = ppm;
  }

  /** How much of the world's time passes until this clock has gone so far. */
  long worldNanos(long ownNanos) {
    return driftPpm == 0 ? ownNanos : (long) Math.ceil(ownNanos / (1 + driftPpm / 1e6)) + 1;
  }
}
