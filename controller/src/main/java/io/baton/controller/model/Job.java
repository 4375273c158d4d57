package io.baton.controller.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/**
 * A plan that was accepted. Times are Unix milliseconds.
 *
 * @param message why it failed, or what it did before it was cancelled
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

  /**
   * Stopping would leave a node half forgotten, or only some nodes changed. And a switchover that
   * has happened is not undone.
   */
  public boolean isPastCancelling() {
    return hasDone(Step.Promote.class)
        || IntStream.range(0, progress.size())
            .filter(
                i ->
                    plan.steps().get(i) instanceof Step.Forget
                        || plan.steps().get(i) instanceof Step.Change)
            .anyMatch(i -> progress.get(i).state() != Progress.Phase.WAITING);
  }

  public List<Step> doneSteps() {
    return IntStream.range(0, progress.size())
        .filter(i -> progress.get(i).state() == Progress.Phase.DONE)
        .mapToObj(plan.steps()::get)
        .toList();
  }

  public boolean hasDone(Class<? extends Step> kind) {
    return doneSteps().stream().anyMatch(kind::isInstance);
  }

  /** The jobs of a rolling restart are listed as one: the latest, with the time of the first. */
  public static List<Summary> list(List<Job> jobs) {
    SequencedMap<String, Job> listed = new LinkedHashMap<>();
    for (Job job : jobs) {
      String key = job.plan.restart().isEmpty() ? job.plan.id() : job.plan.restart();
      Job earlier = listed.remove(key);
      listed.put(
          key,
          earlier == null
              ? job
              : new Job(
                  job.id,
                  job.state,
                  job.message,
                  earlier.createdMillis,
                  job.endedMillis,
                  job.pace,
                  job.plan,
                  job.progress));
    }
    return listed.values().stream().map(Job::summarize).toList();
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
