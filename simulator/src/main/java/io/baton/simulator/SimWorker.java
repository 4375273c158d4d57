package io.baton.simulator;

import io.baton.runtime.Worker;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Works at the pace of its machine's disk. Work and its report are separate events, so a crash can
 * fall between a commit and the node's learning of it.
 */
public final class SimWorker implements Worker {
  private static final long REPORT_NANOS = 20 * Timeline.MICROSECOND;

  private final SimProcess process;
  private final SimDisk disk;
  private final Queue<Job> jobs = new ArrayDeque<>();

  private record Job(Work work, Runnable onSuccess, Consumer<IOException> onFailure) {}

  public SimWorker(SimProcess process, SimDisk disk) {
    this.process = process;
    this.disk = disk;
  }

  @Override
  public void submit(Work work, Runnable onSuccess, Consumer<IOException> onFailure) {
    jobs.add(new Job(work, onSuccess, onFailure));
    if (jobs.size() == 1) {
      startNext();
    }
  }

  /** Says that the process has ended, perhaps in the middle of a job. */
  public void interrupt() {
    if (!jobs.isEmpty()) {
      disk.interrupt(jobs.element().work);
    }
  }

  private void startNext() {
    process.postAfter(disk.latencyNanos(), this::finish);
  }

  private void finish() {
    Job job = jobs.remove();
    try {
      job.work.run();
      process.postAfter(REPORT_NANOS, job.onSuccess);
    } catch (IOException e) {
      process.postAfter(REPORT_NANOS, () -> job.onFailure.accept(e));
    }
    if (!jobs.isEmpty()) {
      startNext();
    }
  }
}
