package io.baton.cli.demo;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Kills primaries while clients check every reply, once in each replication mode. */
public final class CrashDemo {
  private static final int SHARDS = 3;
  private static final int CRASHES = 2;
  private static final int COUNTERS = 12;
  private static final Duration STEADY = Duration.ofSeconds(1);

  /** For how long a primary writes on after the link to its replica has broken. */
  private static final Duration LAST_MOMENT = Duration.ofMillis(10);

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final PrintStream out;

  private record Outcome(long acknowledged, long lost, Duration outage) {}

  public CrashDemo(PrintStream out) {
    this.out = out;
  }

  /** Returns whether synchronous mode lost nothing. */
  public boolean run(Path dir) throws IOException, InterruptedException {
    Outcome async = play(dir, "async");
    Outcome sync = play(dir, "sync");
    out.printf(Locale.ROOT, "%n%-23s %9s %9s%n", "What the clients saw", "async", "sync");
    out.printf(
        Locale.ROOT, "  Acknowledged writes   %,9d %,9d%n", async.acknowledged, sync.acknowledged);
    out.printf(Locale.ROOT, "  Of those, lost        %,9d %,9d%n", async.lost, sync.lost);
    out.printf(
        Locale.ROOT,
        "  Longest outage        %7.1f s %7.1f s%n",
        async.outage.toMillis() / 1e3,
        sync.outage.toMillis() / 1e3);
    out.printf(
        "%n%s%n", sync.lost == 0 ? "In synchronous mode, the crashes lost no write." : "FAILED");
    return sync.lost == 0;
  }

  private Outcome play(Path dir, String mode) throws IOException, InterruptedException {
    out.printf(
        "Starting %d shards with a replica each, and replication-mode %s...%n", SHARDS, mode);
    try (var cluster =
        LocalCluster.start(
            ServerProgram.baton(),
            dir.resolve(mode),
            SHARDS,
            1,
            "--save=",
            "--repl-diskless-sync-delay=0",
            "--replication-mode=" + mode)) {
      List<NodeProcess> primaries = cluster.nodes().subList(0, SHARDS);
      Endpoint survivor = primaries.getLast().endpoint();
      List<CheckedCounter> counters =
          IntStream.range(0, COUNTERS)
              .mapToObj(i -> new CheckedCounter(survivor, "counter" + i))
              .toList();
      try {
        for (NodeProcess primary : primaries.subList(0, CRASHES)) {
          Thread.sleep(STEADY);
          out.printf(
              "  The link from %s to its replica breaks, and %d ms later it is killed%n",
              primary, LAST_MOMENT.toMillis());
          primary.require("CLIENT", "KILL", "TYPE", "replica");
          Thread.sleep(LAST_MOMENT);
          primary.kill();
          for (CheckedCounter counter : counters) {
            counter.awaitProgress(PATIENCE);
          }
        }
      } finally {
        counters.forEach(CheckedCounter::stop);
      }
      return new Outcome(
          counters.stream().mapToLong(CheckedCounter::acknowledged).sum(),
          counters.stream().mapToLong(CheckedCounter::lost).sum(),
          counters.stream()
              .map(CheckedCounter::longestOutage)
              .max(Comparator.naturalOrder())
              .orElseThrow());
    }
  }
}
