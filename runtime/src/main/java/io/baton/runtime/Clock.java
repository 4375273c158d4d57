package io.baton.runtime;

/** The time. */
public interface Clock {
  /** Milliseconds since the Unix epoch, for deadlines and reports. It may jump. */
  long wallMillis();

  /** Nanoseconds since an arbitrary origin, for timeouts and durations. It never goes back. */
  long nanos();

  /** {@link #nanos} in milliseconds. */
  default long millis() {
    return Math.floorDiv(nanos(), 1_000_000);
  }
}
