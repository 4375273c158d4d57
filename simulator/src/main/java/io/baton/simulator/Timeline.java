package io.baton.simulator;

import io.baton.runtime.Clock;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** The one clock, the one queue of events and the one source of chance, and a trace of the run. */
public final class Timeline implements Clock {
  public static final long MICROSECOND = 1000;
  public static final long MILLISECOND = 1000 * MICROSECOND;

  public static final long PATIENCE_MILLIS = 60_000;
  private static final long START_WALL_MILLIS = 1_800_000_000_000L;
  private static final int MAX_TRACE_LINES = 2000;

  private final SplittableRandom random;
  private final Queue<Event> events = new PriorityQueue<>();
  private final Deque<Line> trace = new ArrayDeque<>();
  private long now;
  private long scheduled;

  private record Event(long nanos, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return nanos == other.nanos
          ? Long.compare(order, other.order)
          : Long.compare(nanos, other.nanos);
    }
  }

  private record Line(long nanos, String who, String text) {
    @Override
    public String toString() {
      return BigDecimal.valueOf(nanos / MICROSECOND, 3) + "\t" + who + "\t" + text;
    }
  }

  public Timeline(long seed) {
    random = new SplittableRandom(seed);
  }

  @Override
  public long wallMillis() {
    return START_WALL_MILLIS + millis();
  }

  @Override
  public long nanos() {
    return now;
  }

  public SplittableRandom random() {
    return random;
  }

  public void after(long delayNanos, Runnable action) {
    events.add(new Event(now + delayNanos, scheduled++, action));
  }

  public void runFor(long millis) {
    long limit = now + millis * MILLISECOND;
    while (step(limit)) {}
  }

  public void runUntil(String what, BooleanSupplier condition) {
    long limit = now + PATIENCE_MILLIS * MILLISECOND;
    while (!condition.getAsBoolean()) {
      if (!step(limit)) {
        throw new WaitedInVain(what, PATIENCE_MILLIS);
      }
    }
  }

  /** Runs the next event. If none is due by the limit, moves the clock there and returns false. */
  private boolean step(long limitNanos) {
    Event next = events.peek();
    if (next == null || next.nanos > limitNanos) {
      now = Math.max(now, limitNanos);
      return false;
    }
    events.remove();
    now = next.nanos;
    next.action.run();
    return true;
  }

  public void note(String who, String text) {
    if (trace.size() == MAX_TRACE_LINES) {
      trace.remove();
    }
    trace.add(new Line(now, who, text));
  }

  List<String> trace() {
    return trace.stream().map(Line::toString).toList();
  }
}
