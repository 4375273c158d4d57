package io.baton.node.move;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A node's open jobs, and the reports of its latest ended ones. */
public final class JobList {
  /**
   * So many are kept even if fewer are listed, since a driver learns from them how its move ended.
   */
  private static final int MIN_KEPT = 1000;

  private final Settings settings;

  private final Logger log;
  private final List<Job> jobs = new ArrayList<>();
  private final Deque<JobReport> ended = new ArrayDeque<>();

  public JobList(Settings settings, Logger log) {
    this.settings = settings;
    this.log = log;
  }

  void add(Job job) {
    jobs.add(job);
    log.info(
        "Move {} of {} slots from {} to {} is open",
        job.move().id(),
        job.move().slots().size(),
        job.move().source(),
        job.move().target());
  }

  List<Job> open() {
    return jobs.stream().filter(Job::isOpen).toList();
  }

  @Nullable Job findOpen(String id) {
    return open().stream().filter(job -> job.move().id().equals(id)).findAny().orElse(null);
  }

  boolean remembers(String id) {
    return reports().stream().anyMatch(report -> report.move().id().equals(id));
  }

  /** The open jobs first, and of each kind the newest first. */
  List<JobReport> reports() {
    retireEnded();
    return Stream.concat(jobs.reversed().stream().map(Job::report), ended.stream()).toList();
  }

  void retireEnded() {
    for (Job job : List.copyOf(jobs)) {
      JobReport report = job.report();
      if (!job.isOpen()) {
        log.info("Move {} ended: {} {}", job.move().id(), report.state(), report.message());
        jobs.remove(job);
        ended.addFirst(report);
      }
    }
    while (ended.size()
        > Math.max(MIN_KEPT, settings.get(Directives.CLUSTER_SLOT_MIGRATION_LOG_MAX_LEN))) {
      ended.removeLast();
    }
  }
}
