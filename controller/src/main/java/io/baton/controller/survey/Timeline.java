package io.baton.controller.survey;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * The last hour of a cluster's or group's activity. A time at which no node answered is left out.
 */
public final class Timeline {
  public static final long INTERVAL_MILLIS = 5000;

  private static final long SPAN_MILLIS = 3_600_000;

  private final Deque<Point> points = new ArrayDeque<>();
  private Map<String, Activity> previous = Map.of();
  private long previousMillis;

  /**
   * The time since the reading before.
   *
   * @param rate commands a second
   * @param serviceMicros the mean time in a command
   * @param roundTripMicros that of the slowest node
   */
  public record Point(long millis, double rate, double serviceMicros, long roundTripMicros) {}

  public List<Point> points() {
    return List.copyOf(points);
  }

  /** A node that has restarted or been reset counts from its next reading on. */
  public void add(long millis, List<Activity> nodes) {
    if (!previous.isEmpty() && !nodes.isEmpty() && millis > previousMillis) {
      long commands = growth(nodes, Activity::commands);
      points.add(
          new Point(
              millis,
              1000.0 * commands / (millis - previousMillis),
              (double) growth(nodes, Activity::commandMicros) / Math.max(1, commands),
              nodes.stream().mapToLong(Activity::roundTripMicros).max().orElseThrow()));
    }
    points.removeIf(point -> point.millis <= millis - SPAN_MILLIS);
    previous =
        nodes.stream().collect(Collectors.toMap(Activity::runId, node -> node, (one, _) -> one));
    previousMillis = millis;
  }

  private long growth(List<Activity> nodes, ToLongFunction<Activity> total) {
    return nodes.stream()
        .mapToLong(
            node ->
                Math.max(
                    0,
                    total.applyAsLong(node)
                        - total.applyAsLong(previous.getOrDefault(node.runId(), node))))
        .sum();
  }
}
