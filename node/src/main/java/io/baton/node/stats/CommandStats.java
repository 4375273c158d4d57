package io.baton.node.stats;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** How often one command has run, and for how long. */
public final class CommandStats {
  /** The histogram grows for a longer run, by 1 KB for each doubling. */
  private static final long USUAL_NANOS = 1_000_000_000;

  private static final int SIGNIFICANT_DIGITS = 2;

  private long calls;
  private long nanos;
  private long rejections;
  private long failures;
  private @Nullable Histogram latencies;

  public void countCall() {
    calls++;
  }

  /** Takes a run, or a part of one. */
  public void addTime(long durationNanos) {
    nanos += durationNanos;
  }

  /** Takes a whole run. */
  public void addLatency(long durationNanos) {
    if (latencies == null) {
      latencies = new Histogram(USUAL_NANOS, SIGNIFICANT_DIGITS);
      latencies.setAutoResize(true);
    }
    latencies.recordValue(durationNanos);
  }

  /** It was refused before it could run. */
  public void countRejection() {
    rejections++;
  }

  /** It ran, and answered with an error. */
  public void countFailure() {
    failures++;
  }

  public long calls() {
    return calls;
  }

  public long micros() {
    return nanos / 1000;
  }

  public long rejections() {
    return rejections;
  }

  public long failures() {
    return failures;
  }

  /** In nanoseconds. Null until a run has been tracked. */
  public @Nullable Histogram latencies() {
    return latencies;
  }

  public double microsAtPercentile(double percentile) {
    return latencies == null ? 0 : latencies.getValueAtPercentile(percentile) / 1000.0;
  }

  public void reset() {
    calls = 0;
    nanos = 0;
    rejections = 0;
    failures = 0;
    latencies = null;
  }
}
