package io.baton.node.stream;

import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * Keeps replies back until the writes that they may tell of are in the append-only file and on the
 * replicas' links. A killed process has then handed the kernel all that it acknowledged. Replies
 * wait for the end of the turn, so that several clients share one write to each destination.
 * Replies that leave together also wake their reader once, which is much of what a send costs.
 */
public final class CommitBarrier {
  /** More clients would share a write, but sit idle until the last of them has run. */
  private static final int MAX_WAITING = 16;

  /** A write to the append-only file costs more than a send, so more clients share one. */
  private static final int MAX_WAITING_FOR_LOG = 64;

  private final Scheduler scheduler;
  private final Runnable passOn;
  private final BooleanSupplier writesLog;
  private final Runnable endTurn = this::endTurn;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private Runnable onRelease = () -> {};
  private boolean raised;
  private boolean scheduled;

  /**
   * @param scheduler one that goes on during a busy script, since earlier replies must still leave
   * @param passOn hands all writes so far to the kernel
   */
  public CommitBarrier(Scheduler scheduler, Runnable passOn, BooleanSupplier writesLog) {
    this.writesLog = writesLog;
    this.scheduler = scheduler;
    this.passOn = passOn;
  }

  /** Runs an action whenever the clients that have waited together are about to go on. */
  public void onRelease(Runnable action) {
    onRelease = action;
  }

  /** Says that there is a write to pass on. */
  public void raise() {
    raised = true;
  }

  /** Passes the writes on now. */
  public void commit() {
    if (raised) {
      raised = false;
      passOn.run();
    }
  }

  public boolean isRaised() {
    return raised;
  }

  /** Runs an action that sends replies, at the end of the turn or once enough others wait. */
  public void await(Runnable send) {
    if (!scheduled) {
      scheduled = true;
      scheduler.endOfTurn(endTurn);
    }
    waiting.add(send);
    if (waiting.size() >= (writesLog.getAsBoolean() ? MAX_WAITING_FOR_LOG : MAX_WAITING)) {
      release();
    }
  }

  private void endTurn() {
    scheduled = false;
    release();
  }

  private void release() {
    onRelease.run();
    while (!waiting.isEmpty()) {
      waiting.remove().run();
    }
  }
}
