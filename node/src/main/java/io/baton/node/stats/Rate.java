package io.baton.node.stats;

import java.util.ArrayDeque;
import java.util.Deque;

/** How fast a total has grown over about the last second. */
public final class Rate {
  private static final long WINDOW_MILLIS = 1000;

  private final Deque<Sample> samples = new ArrayDeque<>();

  private record Sample(long millis, long total) {}

  public void sample(long millis, long total) {
    if (!samples.isEmpty() && total < samples.getLast().total) {
      samples.clear();
    }
    while (samples.size() > 1 && millis - samples.getFirst().millis > WINDOW_MILLIS) {
      samples.removeFirst();
    }
    samples.addLast(new Sample(millis, total));
  }

  public double perSecond() {
    long millis = samples.isEmpty() ? 0 : samples.getLast().millis - samples.getFirst().millis;
    return millis == 0 ? 0 : 1000.0 * (samples.getLast().total - samples.getFirst().total) / millis;
  }
}
