package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.peer.InfoFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Saves and loads the data file, and saves again while keys are overwritten. */
record SaveScenario(int keys) implements Scenario {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration MEMORY_POLL = Duration.ofMillis(200);

  @Override
  public String description() {
    return String.format(
        Locale.ROOT, "Saving and loading %,d keys of %d bytes.", keys, Keys.VALUE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var cluster = new LocalCluster(contender.program(), dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(1)), 1);
      NodeProcess node = cluster.nodes().getFirst();
      var hammer = new Hammer(node, keys);
      hammer.fill(Hammer.SET);
      Proc.awaitIdle(cluster.nodes());

      long start = System.nanoTime();
      node.require("BGSAVE");
      while (isSaving(node)) {
        Thread.sleep(POLL);
      }
      results.add(contender, Metric.cost("Save, s", 2), secondsSince(start));
      results.add(
          contender, Metric.cost("File, MB", 0), Files.size(node.dir().resolve("dump.rdb")) / 1e6);

      saveUnderOverwrites(contender, node, hammer, results);

      node.kill();
      start = System.nanoTime();
      node.restart();
      results.add(contender, Metric.cost("Start and load, s", 2), secondsSince(start));
      if (node.require("DBSIZE").asLong() != keys) {
        throw new IOException(node + " did not load all keys");
      }
    }
  }

  private static void saveUnderOverwrites(
      Contender contender, NodeProcess node, Hammer hammer, Results results)
      throws IOException, InterruptedException {
    hammer.drive(Hammer.SET, hammer.keys() / 5);
    long before = Proc.familyBytes(node.process());
    long peak = before;
    Process writer = hammer.keepDriving(Hammer.SET);
    try {
      long start = System.nanoTime();
      long commands = commands(node);
      node.require("BGSAVE");
      while (isSaving(node)) {
        peak = Math.max(peak, Proc.familyBytes(node.process()));
        Thread.sleep(MEMORY_POLL);
      }
      double seconds = secondsSince(start);
      results.add(contender, Metric.cost("Under overwrites: save, s", 2), seconds);
      results.add(
          contender, Metric.cost("Under overwrites: memory added, MB", 0), (peak - before) / 1e6);
      results.add(
          contender,
          new Metric("Under overwrites: SETs a second", 0, Metric.Kind.RATE),
          (commands(node) - commands) / seconds);
    } finally {
      writer.destroyForcibly().waitFor();
    }
  }

  private static boolean isSaving(NodeProcess node) throws IOException {
    Map<String, String> info = node.info("persistence");
    if (!"ok".equals(info.get("rdb_last_bgsave_status"))) {
      throw new IOException(node + " failed to save");
    }
    return "1".equals(info.get("rdb_bgsave_in_progress"));
  }

  private static long commands(NodeProcess node) throws IOException {
    return new InfoFields(node.info("stats")).number("total_commands_processed");
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
