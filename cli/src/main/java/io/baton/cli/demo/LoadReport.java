package io.baton.cli.demo;

import io.baton.cli.demo.WriteHistory.Findings;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Formatter;
import java.util.Locale;
import org.HdrHistogram.Histogram;

/**
 * What the clients saw.
 *
 * @param before their latencies in microseconds just before the change
 * @param during their latencies from the start of the change until after its end
 */
record LoadReport(
    long operations, long redirects, Findings findings, Histogram before, Histogram during) {
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration STEADY = Duration.ofSeconds(2);

  /** What is done to the servers. */
  interface Change {
    void make() throws IOException, InterruptedException;
  }

  /** Loads keys, makes a change while clients check every reply, and reads the keys back. */
  static LoadReport of(Change change, Endpoint seed, int keys, PrintStream out)
      throws IOException, InterruptedException {
    try (var load = new CheckedLoad(seed, keys)) {
      out.printf(Locale.ROOT, "Loading %,d keys...%n", keys);
      load.fill();
      out.printf("Starting %d clients that check every reply...%n", CheckedLoad.CLIENTS);
      load.start();
      Thread.sleep(WARM_UP);
      Histogram warmUp = load.takeLatencies();
      Thread.sleep(STEADY);
      Histogram before = load.takeLatencies();
      change.make();
      // The clients go on for a moment, so that they meet the redirects.
      Thread.sleep(STEADY);
      load.stop();
      Histogram during = load.takeLatencies();
      out.println("Reading every key back...");
      long redirects = load.redirects();
      load.verify();
      long operations = warmUp.getTotalCount() + before.getTotalCount() + during.getTotalCount();
      return new LoadReport(operations, redirects, load.findings(), before, during);
    }
  }

  boolean isClean() {
    return findings.firstProblem().isEmpty();
  }

  String text() {
    var text = new Formatter(Locale.ROOT);
    text.format("%nWhat the clients saw%n");
    text.format("  Operations       %,d%n", operations);
    text.format("  Redirects        %,d%n", redirects);
    text.format("  Errors           %,d%n", findings.errors());
    text.format("  Lost writes      %,d%n", findings.lost());
    text.format("  Doubled writes   %,d%n", findings.doubled());
    text.format(
        "  99th percentile  %.1f ms during the change, %.1f ms before%n",
        millis(during.getValueAtPercentile(99)), millis(before.getValueAtPercentile(99)));
    text.format(
        "  Longest stall    %.1f ms during the change, %.1f ms before%n",
        millis(during.getMaxValue()), millis(before.getMaxValue()));
    findings.firstProblem().ifPresent(problem -> text.format("  First problem    %s%n", problem));
    return text.toString();
  }

  static double millis(long micros) {
    return micros / 1000.0;
  }
}
