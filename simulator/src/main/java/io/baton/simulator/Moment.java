package io.baton.simulator;

/** The first time, from now on, that something happens in a process. */
public final class Moment {
  private final Timeline timeline;
  private final String what;
  private Runnable action = () -> {};
  private boolean passed;

  public Moment(Timeline timeline, String what) {
    this.timeline = timeline;
    this.what = what;
  }

  /**
   * Runs an action at that moment, from inside the process. It may inject faults, but not send
   * commands or let time pass. A process that it crashes sends and saves nothing afterwards.
   */
  public Moment then(Runnable action) {
    this.action = action;
    return this;
  }

  /** Runs the simulation until the moment has passed. */
  public void await() {
    timeline.runUntil(what, () -> passed);
  }

  /** Lets the moment pass if the condition holds, unless it has passed already. */
  public void passIf(boolean condition) {
    if (condition && !passed) {
      passed = true;
      action.run();
    }
  }
}
