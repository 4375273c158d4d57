package io.baton.cli.cluster;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Job;
import io.baton.controller.model.Progress;
import io.baton.controller.model.Step;
import io.baton.protocol.ByteSizes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Jobs, for people. */
final class JobText {
  private JobText() {}

  static String outcome(Job job) {
    String head =
        "Job %d %s after %s"
            .formatted(
                job.id(),
                job.state() == Job.Phase.CANCELLED ? "was cancelled" : job.state(),
                seconds(job.endedMillis() - job.createdMillis()));
    var text =
        new StringBuilder(head + (job.message().isEmpty() ? "" : ". " + job.message()) + ".\n");
    Amount moved = Amount.NONE;
    for (int i = 0; i < job.progress().size(); i++) {
      if (job.plan().steps().get(i) instanceof Step.Move move
          && job.progress().get(i).state() == Progress.Phase.DONE) {
        moved = moved.plus(new Amount(move.slots().size(), move.keys(), move.bytes(), 0));
      }
    }
    if (moved.slots() > 0) {
      text.append("Moved: ").append(PlanText.amount(moved)).append(".\n").append(holds(job));
    }
    if (job.state() != Job.Phase.SUCCEEDED && !job.doneSteps().isEmpty()) {
      text.append(
          "Finished steps stay done; `baton cluster jobs %d` lists them.\n".formatted(job.id()));
    }
    return text.toString();
  }

  /** One line on how long the handovers held writes to their slots. */
  private static String holds(Job job) {
    long[] micros =
        job.progress().stream()
            .mapToLong(Progress::holdMicros)
            .filter(hold -> hold > 0)
            .sorted()
            .toArray();
    return switch (micros.length) {
      case 0 -> "";
      case 1 -> "The handover held writes to its slots for " + millis(micros[0]) + ".\n";
      default ->
          "%d handovers held writes to their slots for %s at the median, and %s at most.\n"
              .formatted(
                  micros.length,
                  millis(micros[(micros.length - 1) / 2]),
                  millis(micros[micros.length - 1]));
    };
  }

  static String list(List<Job.Summary> jobs) {
    var table = new TextTable("JOB", "STATE", "BEGUN", "TOOK", "COPIED", "REQUEST");
    for (Job.Summary job : jobs) {
      table.row(
          Long.toString(job.id()),
          job.state(),
          Instant.ofEpochMilli(job.createdMillis()).truncatedTo(ChronoUnit.SECONDS),
          job.state().isOpen() ? "" : seconds(job.endedMillis() - job.createdMillis()),
          job.totalBytes() == 0
              ? ""
              : ByteSizes.format(job.copiedBytes()) + " of " + ByteSizes.format(job.totalBytes()),
          job.summary());
    }
    return jobs.isEmpty() ? "There are no jobs.\n" : table.toString();
  }

  static String steps(Job job) {
    var table = new TextTable("STATE", "HOLD", "STEP");
    for (int i = 0; i < job.progress().size(); i++) {
      Progress step = job.progress().get(i);
      table.row(
          step.state().name().toLowerCase(Locale.ROOT),
          step.holdMicros() == 0 ? "" : millis(step.holdMicros()),
          PlanText.describe(job.plan().steps().get(i))
              + (step.message().isEmpty() ? "" : ": " + step.message()));
    }
    return "Job %d (%s): %s\n\n%s".formatted(job.id(), job.plan().summary(), job.state(), table);
  }

  private static String millis(long micros) {
    return String.format(Locale.ROOT, "%.2f ms", micros / 1e3);
  }

  private static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.1f s", millis / 1e3);
  }
}
