package io.baton.controller.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A plan that was accepted. Times are Unix milliseconds.
 *
 * @param message why it failed
 * @param endedMillis 0 while it is open
 * @param progress of each of the plan's steps
 */
public record Job(
    long id,
    Phase state,
    String message,
    long createdMillis,
    long endedMillis,
    Pace pace,
    Plan plan,
    List<Progress> progress) {

  public enum Phase {
    RUNNING,
    CANCELLING,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    public boolean isOpen() {
      return this == RUNNING || this == CANCELLING;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A job in a list. */
  public record Summary(
      long id,
      String summary,
      Phase state,
      String message,
      long createdMillis,
      long endedMillis,
      long totalBytes,
      long copiedBytes) {}

  public boolean isOpen() {
    return state.isOpen();
  }

  public long copiedBytes() {
    return progress.stream().mapToLong(Progress::copiedBytes).sum();
  }

  /** Once a node is being forgotten, stopping would leave it half in the cluster. */
  public boolean isPastCancelling() {
    return IntStream.range(0, progress.size())
        .filter(i -> plan.steps().get(i) instanceof Step.Forget)
        .anyMatch(i -> progress.get(i).state() != Progress.Phase.WAITING);
  }

  public Summary summarize() {
    return new Summary(
        id,
        plan.summary(),
        state,
        message,
        createdMillis,
        endedMillis,
        plan.moved().bytes(),
        copiedBytes());
  }

  public Job with(int step, Progress latest) {
    List<Progress> all = new ArrayList<>(progress);
    all.set(step, latest);
    return new Job(id, state, message, createdMillis, endedMillis, pace, plan, List.copyOf(all));
  }

  Job in(Phase next, String why, long millis) {
    return new Job(id, next, why, createdMillis, millis, pace, plan, progress);
  }
}
