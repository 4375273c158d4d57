package io.baton.node.data;

import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.function.LongSupplier;

/**
 * Schedules the steps of background work: moves, syncs, saves, expiring, freeing and defragmenting.
 * With no clients they follow each other at once. With clients they are short, and take half of the
 * time, or a quarter once clients have had to wait. Resting also frees a core for the other
 * processes on the machine, whose threads would otherwise wait whole time slices for one.
 */
public final class Pacing implements Scheduler {
  private static final long MILLI = 1_000_000;

  private static final long STEP_NANOS_ALONE = 2 * MILLI;
  private static final long STEP_NANOS_BESIDE_CLIENTS = MILLI / 5;

  /** A step that takes, or a timer that is late by, more than this has kept clients waiting. */
  private static final long LONG_WAIT_NANOS = MILLI;

  // How long a rest is, as a multiple of the step before it.
  private static final int USUAL_REST = 1;
  private static final int LONG_REST = 3;

  /** One slow step, as through a collection, must not stop the work for long. */
  private static final long MAX_REST_NANOS = 10 * MILLI;

  /** For how long a client's command, or a long wait, is remembered. */
  private static final long MEMORY_NANOS = 200 * MILLI;

  private final Clock clock;
  private final Scheduler scheduler;
  private final LongSupplier clientCommands;
  private long commandsSeen;
  private long clientsUntilNanos;
  private long waitsUntilNanos;
  private long restUntilNanos;

  /** When the step that is running began, or when what it has used so far was last counted. */
  private long countedNanos;

  private boolean inStep;

  public Pacing(Clock clock, Scheduler scheduler, LongSupplier clientCommands) {
    this.clock = clock;
    this.scheduler = scheduler;
    this.clientCommands = clientCommands;
    clientsUntilNanos = clock.nanos();
    waitsUntilNanos = clientsUntilNanos;
    restUntilNanos = clientsUntilNanos;
  }

  /** How long a step that can choose its length should be. */
  public long stepNanos() {
    return hasClients(clock.nanos()) ? STEP_NANOS_BESIDE_CLIENTS : STEP_NANOS_ALONE;
  }

  @Override
  public void endOfTurn(Runnable task) {
    scheduler.endOfTurn(task);
  }

  /** Timers count whole milliseconds, so a shorter rest is put off until it has grown to one. */
  @Override
  public Timer schedule(long delayMillis, Runnable step) {
    long now = clock.nanos();
    if (inStep) {
      countUntil(now);
    }
    long millis = Math.max(delayMillis, (restUntilNanos - now) / MILLI);
    return scheduler.schedule(millis, () -> run(step, now + millis * MILLI));
  }

  private void run(Runnable step, long dueNanos) {
    countedNanos = clock.nanos();
    noteWait(countedNanos - dueNanos, countedNanos);
    inStep = true;
    try {
      step.run();
    } finally {
      inStep = false;
    }
    countUntil(clock.nanos());
  }

  private void countUntil(long now) {
    long used = now - countedNanos;
    if (hasClients(now)) {
      noteWait(used, now);
      long rest = used * (now - waitsUntilNanos < 0 ? LONG_REST : USUAL_REST);
      long owed = Math.max(restUntilNanos - countedNanos, 0);
      restUntilNanos = now + Math.min(owed + rest, MAX_REST_NANOS);
    }
    countedNanos = now;
  }

  private void noteWait(long nanos, long now) {
    if (nanos > LONG_WAIT_NANOS) {
      waitsUntilNanos = now + MEMORY_NANOS;
    }
  }

  private boolean hasClients(long now) {
    long commands = clientCommands.getAsLong();
    if (commands != commandsSeen) {
      commandsSeen = commands;
      clientsUntilNanos = now + MEMORY_NANOS;
    }
    return now - clientsUntilNanos < 0;
  }
}
