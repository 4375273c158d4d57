package io.baton.node.stats;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The times that one event reached the latency monitor's threshold. */
public final class Spikes {
  private static final int MAX_SAMPLES = 160;

  private final Deque<Sample> samples = new ArrayDeque<>();
  private long maxMillis;
  private long totalMillis;
  private long count;

  /** The longest spike of one second. */
  public record Sample(long unixSeconds, long millis) {}

  void add(long unixSeconds, long millis) {
    maxMillis = Math.max(maxMillis, millis);
    totalMillis += millis;
    count++;
    boolean sameSecond = !samples.isEmpty() && samples.getLast().unixSeconds == unixSeconds;
    samples.addLast(
        new Sample(
            unixSeconds, sameSecond ? Math.max(samples.removeLast().millis, millis) : millis));
    if (samples.size() > MAX_SAMPLES) {
      samples.removeFirst();
    }
  }

  /** The latest, oldest first. There is at least one. */
  public List<Sample> samples() {
    return List.copyOf(samples);
  }

  /** This, the total and the count also cover the spikes that have no sample any more. */
  public long maxMillis() {
    return maxMillis;
  }

  public long totalMillis() {
    return totalMillis;
  }

  public long count() {
    return count;
  }
}
