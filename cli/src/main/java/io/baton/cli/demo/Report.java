package io.baton.cli.demo;

import io.baton.controller.model.Job;
import io.baton.controller.model.Progress;
import io.baton.controller.model.Step;
import java.util.Formatter;
import java.util.Locale;
import org.HdrHistogram.Histogram;

/**
 * What the clients saw.
 *
 * @param before their latencies in microseconds just before the moves
 * @param during their latencies from the start of the moves until after the last handover
 */
record Report(
    long operations,
    long redirects,
    Ledger.Findings findings,
    Histogram before,
    Histogram during,
    Job job) {

  boolean passed() {
    return findings.firstProblem().isEmpty() && job.state() == Job.Phase.SUCCEEDED;
  }

  String text() {
    var text = new Formatter(Locale.ROOT);
    text.format("%nWhat the clients saw%n");
    text.format("  Operations       %,d%n", operations);
    text.format("  MOVED redirects  %,d%n", redirects);
    text.format("  Errors           %,d%n", findings.errors());
    text.format("  Lost writes      %,d%n", findings.lost());
    text.format("  Doubled writes   %,d%n", findings.doubled());
    text.format(
        "  99th percentile  %.1f ms while moving, %.1f ms before%n",
        millis(during.getValueAtPercentile(99)), millis(before.getValueAtPercentile(99)));
    text.format(
        "  Longest stall    %.1f ms while moving, %.1f ms before%n",
        millis(during.getMaxValue()), millis(before.getMaxValue()));
    findings.firstProblem().ifPresent(problem -> text.format("  First problem    %s%n", problem));

    text.format("%nHow long each handover held writes to its slots%n");
    for (int i = 0; i < job.progress().size(); i++) {
      Progress step = job.progress().get(i);
      if (job.plan().steps().get(i) instanceof Step.Move move
          && step.state() == Progress.Phase.DONE) {
        text.format("  Slots %-12s %.2f ms%n", move.slots(), millis(step.holdMicros()));
      }
    }
    if (job.state() != Job.Phase.SUCCEEDED) {
      text.format("  The job %s. %s%n", job.state(), job.message());
    }
    text.format(
        "%n%s%n", passed() ? "The cluster grew with no error and no lost write." : "FAILED");
    return text.toString();
  }

  private static double millis(long micros) {
    return micros / 1000.0;
  }
}
