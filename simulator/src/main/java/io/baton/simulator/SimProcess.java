package io.baton.simulator;

import static io.baton.simulator.Timeline.MICROSECOND;
import static io.baton.simulator.Timeline.MILLISECOND;

import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * One life of a program: an event loop that wakes a little after its input is ready, and handles
 * all of it in one turn. It can be paused or killed even from inside one of its own tasks.
 */
public final class SimProcess implements Scheduler {
  private static final long MAX_WAKE_NANOS = 60 * MICROSECOND;

  private final Timeline timeline;
  private final MachineClock clock;
  private final Queue<Runnable> ready = new ArrayDeque<>();
  private final Queue<Runnable> atEndOfTurn = new ArrayDeque<>();
  private boolean waking;
  private boolean inTurn;
  private boolean paused;
  private boolean dead;

  SimProcess(Timeline timeline, MachineClock clock) {
    this.clock = clock;
    this.timeline = timeline;
  }

  @Override
  public void endOfTurn(Runnable task) {
    atEndOfTurn.add(task);
    wake();
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    var timer = new Cancellable(task);
    // The cap keeps a timeout that means "never" from overflowing.
    postAfter(clock.worldNanos(Math.min(delayMillis, Integer.MAX_VALUE) * MILLISECOND), timer);
    return timer;
  }

  public void post(Runnable task) {
    if (!dead) {
      ready.add(task);
      wake();
    }
  }

  public void postAfter(long delayNanos, Runnable task) {
    timeline.after(delayNanos, () -> post(task));
  }

  /** Gives a task a turn of its own, in which no simulated time passes. */
  public void runNow(Runnable task) {
    if (inTurn || !isRunning()) {
      throw new IllegalStateException("the process is busy, paused or dead");
    }
    inTurn = true;
    task.run();
    finishTurn();
  }

  public boolean isRunning() {
    return !paused && !dead;
  }

  public boolean isDead() {
    return dead;
  }

  public void setPaused(boolean paused) {
    this.paused = paused;
    wake();
  }

  /** A task that is running goes on to its end, but the world ignores what it does. */
  public void kill() {
    dead = true;
    ready.clear();
  }

  private void wake() {
    if (!waking && !inTurn && isRunning() && !(ready.isEmpty() && atEndOfTurn.isEmpty())) {
      waking = true;
      timeline.after(timeline.random().nextLong(1, MAX_WAKE_NANOS), this::turn);
    }
  }

  private void turn() {
    waking = false;
    inTurn = true;
    drain(ready);
    finishTurn();
  }

  private void finishTurn() {
    drain(atEndOfTurn);
    inTurn = false;
    wake();
  }

  private void drain(Queue<Runnable> tasks) {
    while (isRunning() && !tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  private static final class Cancellable implements Timer, Runnable {
    private Runnable task;

    Cancellable(Runnable task) {
      this.task = task;
    }

    @Override
    public void cancel() {
      task = () -> {};
    }

    @Override
    public void run() {
      task.run();
    }
  }
}
