package io.baton.runtime;

/** Runs tasks later on the caller's own thread, never from inside the call that asked. */
public interface Scheduler {
  /** Runs a task once the input that is ready now has been handled, before waiting for more. */
  void endOfTurn(Runnable task);

  /**
   * Runs a task after a delay. Even with no delay, waiting input is handled first, so long work
   * that reschedules itself in steps cannot starve clients.
   */
  Timer schedule(long delayMillis, Runnable task);

  /** A scheduled task. */
  interface Timer {
    /** Keeps the task from running. Does nothing if it has run. */
    void cancel();
  }
}
