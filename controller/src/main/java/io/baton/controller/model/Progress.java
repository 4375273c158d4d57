package io.baton.controller.model;

import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import org.jspecify.annotations.Nullable;

/**
 * How far one step has got.
 *
 * @param message what it is waiting for, or why it failed
 * @param holdMicros how long its handover held clients
 * @param failures how many of its moves the nodes rolled back
 * @param attempt the move that may be open on the nodes
 */
public record Progress(
    Phase state,
    String message,
    long copiedBytes,
    long holdMicros,
    int failures,
    @Nullable Attempt attempt) {
  public static final Progress WAITING = new Progress(Phase.WAITING, "", 0, 0, 0, null);

  public enum Phase {
    WAITING,
    RUNNING,
    DONE,
    FAILED,
    CANCELLED
  }

  /** A move as the nodes know it. */
  public record Attempt(
      String name, NodeRef source, String sourceShard, NodeRef target, SlotSet slots) {}

  public Progress in(Phase next, String why) {
    return new Progress(next, why, copiedBytes, holdMicros, failures, attempt);
  }

  public Progress withCopied(long bytes) {
    return new Progress(state, message, bytes, holdMicros, failures, attempt);
  }

  public Progress trying(Attempt next) {
    return new Progress(state, message, 0, holdMicros, failures, next);
  }

  public Progress afterHandover(long micros) {
    return new Progress(state, "", copiedBytes, Math.max(holdMicros, micros), failures, null);
  }

  public Progress afterFailure(String why) {
    return new Progress(state, why, 0, holdMicros, failures + 1, null);
  }
}
