package io.baton.node.host;

import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.runtime.Worker;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A long script gives the thread back between slices, so that the cluster bus keeps beating.
 * Nothing else may see its half-done work, so the node's other parts get their timers, workers and
 * links through this class, which postpones their events until the script is over. To them it is as
 * if the process had been paused.
 */
public final class BusyScript {
  private static final long MAX_POSTPONED_BYTES = 256L << 20;

  private final long maxPostponedBytes;
  private final Deque<Runnable> postponed = new ArrayDeque<>();
  private boolean on;

  public BusyScript(MemoryGauge memory) {
    maxPostponedBytes = Math.min(MAX_POSTPONED_BYTES, memory.heapLimitBytes() / 8);
  }

  /** Past this much input waiting on the heap, a link is given up. */
  long maxPostponedBytes() {
    return maxPostponedBytes;
  }

  public boolean isOn() {
    return on;
  }

  public void begin() {
    on = true;
  }

  /** Runs what was postponed, in order, unless some of it begins another. */
  public void end() {
    on = false;
    while (!on && !postponed.isEmpty()) {
      postponed.removeFirst().run();
    }
  }

  /** Runs a task now, or after the script if there is one. */
  public void runOrPostpone(Runnable task) {
    if (on) {
      postponed.addLast(task);
    } else {
      task.run();
    }
  }

  /** During a busy script: runs a task after it, ahead of all that has been postponed. */
  public void resumeWith(Runnable task) {
    postponed.addFirst(task);
  }

  /** The same world, but none of its events comes during a busy script. */
  public Environment shield(Environment world) {
    return new Environment(
        world.clock(),
        new ShieldedScheduler(world.scheduler()),
        (endpoint, listener) -> ShieldedLink.dial(this, world.dialer(), endpoint, listener),
        (endpoint, listener) ->
            ShieldedLink.dial(this, world.replicationDialer(), endpoint, listener),
        world.disk(),
        () -> shield(world.workers().get()),
        world.random(),
        world.log(),
        world.host());
  }

  /** The same link, but a listener that it is handed over to hears nothing during a busy script. */
  public Link shield(Link link) {
    return new ShieldedLink(this, _ -> link);
  }

  private Worker shield(Worker worker) {
    return (work, onSuccess, onFailure) ->
        worker.submit(
            work, () -> runOrPostpone(onSuccess), e -> runOrPostpone(() -> onFailure.accept(e)));
  }

  private final class ShieldedScheduler implements Scheduler {
    private final Scheduler scheduler;

    ShieldedScheduler(Scheduler scheduler) {
      this.scheduler = scheduler;
    }

    @Override
    public void endOfTurn(Runnable task) {
      scheduler.endOfTurn(() -> runOrPostpone(task));
    }

    @Override
    public Timer schedule(long delayMillis, Runnable task) {
      Cancellable cancellable = new Cancellable(task);
      Timer timer = scheduler.schedule(delayMillis, () -> runOrPostpone(cancellable));
      return () -> {
        cancellable.cancelled = true;
        timer.cancel();
      };
    }
  }

  /** A timer's task can be cancelled even after it has come due and been postponed. */
  private static final class Cancellable implements Runnable {
    private final Runnable task;
    private boolean cancelled;

    Cancellable(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      if (!cancelled) {
        task.run();
      }
    }
  }
}
