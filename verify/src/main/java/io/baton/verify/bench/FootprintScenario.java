package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;

/** How soon a node answers, and how much memory it keeps as its strings come, grow and go. */
record FootprintScenario(int keys) implements Scenario {
  private static final Duration START_LIMIT = Duration.ofSeconds(30);
  private static final Duration STEADY = Duration.ofSeconds(6);
  private static final String LARGER_VALUE_BYTES = "150";

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Start-up, and resident memory for %,d keys of %d bytes.",
        keys,
        Keys.VALUE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    try (var unpinned = new LocalCluster(contender.program(), dir, Contender.DIRECTIVES)) {
      double seconds = secondsToPong(unpinned.launchNodes(Ports.free(1)).getFirst(), start);
      results.add(contender, Metric.cost("Until the first PONG, s", 2), seconds);
    }
    start = System.nanoTime();
    try (var lone = LoneNode.launch(contender, dir)) {
      NodeProcess node = lone.node();
      results.add(contender, Metric.cost("The same on one core, s", 2), secondsToPong(node, start));
      lone.takeSlots();
      Proc.awaitIdle(node.process());
      results.add(contender, Metric.cost("Empty, MB", 0), settledMegabytes(node));

      Hammer hammer = lone.fill(keys);
      results.add(contender, Metric.cost("With all keys, MB", 0), settledMegabytes(node));
      hammer.fill(Hammer.SET, "-d", LARGER_VALUE_BYTES);
      results.add(
          contender,
          Metric.cost("Every value overwritten by 150 bytes, MB", 0),
          settledMegabytes(node));
      hammer.drive("DEL key:__rand_int__", keys);
      results.add(
          contender, Metric.cost("Then 63% deleted at random, MB", 0), settledMegabytes(node));
    }
    try (var lone = LoneNode.start(contender, dir)) {
      new Hammer(lone.node(), keys).fill(Hammer.SET + " EX 100000");
      results.add(
          contender,
          Metric.cost("With all keys and deadlines, MB", 0),
          settledMegabytes(lone.node()));
    }
  }

  private static double secondsToPong(NodeProcess node, long startNanos)
      throws IOException, InterruptedException {
    while (true) {
      try {
        node.require("PING");
        return (System.nanoTime() - startNanos) / 1e9;
      } catch (IOException e) {
        if (System.nanoTime() - startNanos > START_LIMIT.toNanos()) {
          throw e;
        }
        Thread.sleep(2);
      }
    }
  }

  /** Every server returns memory with a delay, so this waits until that has stopped. */
  private static double settledMegabytes(NodeProcess node)
      throws IOException, InterruptedException {
    long before;
    long now = Proc.residentBytes(node.process());
    do {
      before = now;
      Thread.sleep(STEADY);
      now = Proc.residentBytes(node.process());
    } while (now < before * 0.98 || "1".equals(node.info("memory").get("active_defrag_running")));
    return now / 1e6;
  }
}
