package io.baton.node.call;

import io.baton.node.data.Propagation;
import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Whose command is running, and what is to be done once it is over. */
public final class RunningCommand {
  private final Scheduler scheduler;
  private final Propagation propagation;
  private final Queue<Runnable> actions = new ArrayDeque<>();
  private @Nullable Caller caller;
  private boolean scheduled;

  public RunningCommand(Scheduler scheduler, Propagation propagation) {
    this.scheduler = scheduler;
    this.propagation = propagation;
  }

  /** Null between commands. */
  public @Nullable Caller caller() {
    return caller;
  }

  public void setCaller(@Nullable Caller caller) {
    this.caller = caller;
  }

  /** Runs an action when the running command, transaction or script is over, or else soon. */
  public void afterwards(Runnable action) {
    actions.add(action);
    if (!scheduled) {
      scheduled = true;
      scheduler.endOfTurn(
          () -> {
            scheduled = false;
            runActions();
          });
    }
  }

  /** Does nothing inside a command, transaction or script. */
  public void runActions() {
    while (!actions.isEmpty() && caller == null && !propagation.isInAtomic()) {
      actions.remove().run();
    }
  }
}
