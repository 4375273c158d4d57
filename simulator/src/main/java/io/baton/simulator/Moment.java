package io.baton.simulator;

/** The first time, from now on, that a node logs some text. */
public final class Moment {
  private final Timeline timeline;
  private final String text;
  private Runnable action = () -> {};
  private boolean passed;

  public Moment(Timeline timeline, String text) {
    this.timeline = timeline;
    this.text = text;
  }

  /**
   * Runs an action from inside the call that logs. It may break things, but not send commands or
   * let time pass. A node that it crashes sends and saves nothing after that line.
   */
  public Moment then(Runnable action) {
    this.action = action;
    return this;
  }

  /** Runs the simulation until the moment has passed. */
  public void await() {
    timeline.runUntil("the log says " + text, () -> passed);
  }

  public void offer(String line) {
    if (!passed && line.contains(text)) {
      passed = true;
      action.run();
    }
  }
}
