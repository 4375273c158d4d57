package io.baton.node.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class PacingTest {
  private static final long MILLI = 1_000_000;
  private static final long RUN_NANOS = 1000 * MILLI;

  private final Loop loop = new Loop();

  /** A loop with one task at a time, whose time passes only in steps and rests. */
  private static final class Loop implements Clock, Scheduler {
    long now;
    long due;
    long lateNanos;
    Runnable task;

    @Override
    public long wallMillis() {
      return now / MILLI;
    }

    @Override
    public long nanos() {
      return now;
    }

    @Override
    public void endOfTurn(Runnable action) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Timer schedule(long delayMillis, Runnable action) {
      due = now + delayMillis * MILLI;
      task = action;
      return () -> {};
    }

    void runNext() {
      now = due > now ? due + lateNanos : now;
      task.run();
    }
  }

  @Test
  void withoutClientsWorkNeverRests() {
    assertThat(shareOfTime(() -> 0, MILLI / 5)).isEqualTo(1);
  }

  @Test
  void besideClientsItTakesHalfOfTheTime() {
    assertThat(shareOfTime(() -> loop.now, MILLI / 5)).isCloseTo(0.5, within(0.01));
  }

  @Test
  void stepsThatKeepClientsWaitingGetAQuarter() {
    assertThat(shareOfTime(() -> loop.now, 2 * MILLI)).isCloseTo(0.25, within(0.01));
  }

  @Test
  void soDoesWorkOnALoopThatWaitsForACore() {
    loop.lateNanos = 3 * MILLI / 2;
    assertThat(shareOfTime(() -> loop.now, MILLI / 5)).isBetween(0.1, 0.25);
  }

  @Test
  void itSpeedsUpAgainOnceClientsHaveGone() {
    assertThat(shareOfTime(() -> Math.min(loop.now, RUN_NANOS / 10), MILLI / 5)).isGreaterThan(0.8);
  }

  private double shareOfTime(LongSupplier clientCommands, long stepNanos) {
    var pacing = new Pacing(loop, loop, clientCommands);
    var worked = new AtomicLong();
    pacing.schedule(
        0,
        new Runnable() {
          @Override
          public void run() {
            loop.now += stepNanos;
            worked.addAndGet(stepNanos);
            pacing.schedule(0, this);
          }
        });
    while (loop.now < RUN_NANOS) {
      loop.runNext();
    }
    return (double) worked.get() / loop.now;
  }
}
