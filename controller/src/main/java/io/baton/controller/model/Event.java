package io.baton.controller.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Something that happened to a cluster or group.
 *
 * @param millis when, in Unix time
 * @param group its name, or empty
 * @param subject a node's address, a job's number, or the ID of a rolling restart
 */
public record Event(long millis, String group, Kind kind, String subject, String text) {
  private static final int MAX_FOR_A_GROUP = 1000;
  private static final int MAX_IN_ALL = 10_000;

  public enum Kind {
    NODE_FAILED,
    NODE_RETURNED,
    FAILOVER,
    SWITCHOVER,
    MOVE,
    SETTINGS,
    RESTART,
    /** Any other job. */
    JOB
  }

  /** What an ended job leaves. A group's failover is told by its new primary instead. */
  static Optional<Event> of(String group, Job job) {
    Plan plan = job.plan();
    if (plan.has(Step.Elect.class) && job.state() == Job.Phase.SUCCEEDED) {
      return Optional.empty();
    }
    Kind kind = kindOf(job);
    long holdMicros = job.progress().stream().mapToLong(Progress::holdMicros).max().orElse(0);
    String text =
        "Job %s, %s: %s.%s%s"
            .formatted(
                job.id(),
                plan.summary(),
                job.state(),
                job.message().isEmpty() ? "" : " " + job.message() + ".",
                holdMicros == 0
                    ? ""
                    : String.format(
                        Locale.ROOT,
                        " Writes to moving slots were held for %.2f ms at most.",
                        holdMicros / 1e3));
    return Optional.of(
        new Event(
            job.endedMillis(),
            group,
            kind,
            kind == Kind.RESTART ? plan.restart() : "" + job.id(),
            text));
  }

  private static Kind kindOf(Job job) {
    if (!job.plan().restart().isEmpty()) {
      return Kind.RESTART;
    } else if (job.plan().changesAllNodes()) {
      return Kind.SETTINGS;
    } else if (job.hasDone(Step.Move.class)) {
      return Kind.MOVE;
    }
    return job.hasDone(Step.Promote.class) ? Kind.SWITCHOVER : Kind.JOB;
  }

  /**
   * A history with this in it, oldest first. An event that it has already stays one, and the jobs
   * of a rolling restart replace each other.
   */
  List<Event> addTo(List<Event> history) {
    List<Event> next = new ArrayList<>(history);
    next.removeIf(
        old ->
            old.group.equals(group)
                && old.kind == kind
                && old.subject.equals(subject)
                && (kind == Kind.RESTART || old.millis == millis));
    next.add(this);
    next.sort(Comparator.comparingLong(Event::millis));
    List<Event> own = next.stream().filter(event -> event.group.equals(group)).toList();
    if (own.size() > MAX_FOR_A_GROUP) {
      next.remove(own.getFirst());
    } else if (next.size() > MAX_IN_ALL) {
      next.removeFirst();
    }
    return List.copyOf(next);
  }
}
