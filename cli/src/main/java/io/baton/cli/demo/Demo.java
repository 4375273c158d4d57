package io.baton.cli.demo;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import io.baton.cli.local.SlotMove;
import io.baton.protocol.KeySlot;
import java.io.Console;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.HdrHistogram.Histogram;

/** Grows a cluster from three shards to four while clients check every reply. */
public final class Demo {
  private static final int SHARDS = 3;
  private static final int SLOTS_FROM_EACH = KeySlot.COUNT / (SHARDS + 1) / SHARDS;
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration STEADY = Duration.ofSeconds(2);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration MOVE_LIMIT = Duration.ofMinutes(10);
  private static final int LINE_WIDTH = 79;

  /** Bytes a second for each key in the cluster. It stretches the copy to a few seconds. */
  private static final int BANDWIDTH_PER_KEY = 5;

  private static final long MIN_BANDWIDTH = 1 << 20;

  private final int keys;
  private final PrintStream out;

  public Demo(int keys, PrintStream out) {
    this.keys = keys;
    this.out = out;
  }

  /** Returns whether every move succeeded and the clients saw nothing wrong. */
  public boolean run() throws IOException, InterruptedException {
    Path dir = Files.createTempDirectory("baton-demo");
    long bandwidth = Math.max(MIN_BANDWIDTH, (long) keys * BANDWIDTH_PER_KEY);
    List<String> directives =
        List.of(
            "--save=",
            "--repl-diskless-sync-delay=0",
            "--slot-migration-max-bandwidth=" + bandwidth);
    boolean keepLogs = true;
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, directives)) {
      boolean passed = grow(cluster);
      keepLogs = !passed;
      return passed;
    } catch (InterruptedException e) {
      keepLogs = false;
      throw e;
    } finally {
      if (keepLogs) {
        out.println("The nodes' logs are in " + dir);
      } else {
        delete(dir);
      }
    }
  }

  private boolean grow(LocalCluster cluster) throws IOException, InterruptedException {
    out.println("Starting three shards with a replica each, and two spare nodes...");
    List<NodeProcess> nodes = cluster.startNodes(Ports.free(2 * (SHARDS + 1)));
    List<NodeProcess> newShard = nodes.subList(2 * SHARDS, nodes.size());
    cluster.form(nodes.subList(0, 2 * SHARDS), SHARDS);

    try (var load = new CheckedLoad(nodes.getFirst().endpoint(), keys)) {
      out.printf(Locale.ROOT, "Loading %,d keys...%n", keys);
      load.fill();
      out.printf("Starting %d clients that check every reply...%n", CheckedLoad.CLIENTS);
      load.start();
      out.println("Adding the spare nodes as a fourth shard...");
      cluster.joinShard(newShard);
      Thread.sleep(WARM_UP);
      Histogram warmUp = load.takeLatencies();
      Thread.sleep(STEADY);
      Histogram before = load.takeLatencies();

      out.println("Moving a quarter of the slots to it, slowly enough to watch...");
      List<SlotMove.Status> moves = move(nodes.subList(0, SHARDS), newShard.getFirst());
      // The clients go on for a moment, so that they meet the redirects.
      Thread.sleep(STEADY);
      load.stop();
      Histogram during = load.takeLatencies();

      out.println("Reading every key back...");
      long redirects = load.redirects();
      load.verify();
      long operations = warmUp.getTotalCount() + before.getTotalCount() + during.getTotalCount();
      var report = new Report(operations, redirects, load.findings(), before, during, moves);
      out.print(report.text());
      return report.passed();
    }
  }

  private List<SlotMove.Status> move(List<NodeProcess> sources, NodeProcess target)
      throws IOException, InterruptedException {
    var moves = new ArrayList<SlotMove>();
    for (int i = 0; i < SHARDS; i++) {
      int first = i * KeySlot.COUNT / SHARDS;
      moves.add(SlotMove.start(sources.get(i), target, first, first + SLOTS_FROM_EACH - 1));
    }
    long start = System.nanoTime();
    try (ProgressBar bar = progressBar()) {
      while (true) {
        var jobs = new ArrayList<SlotMove.Status>();
        for (SlotMove move : moves) {
          jobs.add(move.status());
        }
        bar.stepTo(jobs.stream().mapToLong(Demo::slotsCopied).sum());
        if (jobs.stream().allMatch(SlotMove.Status::hasEnded)
            || System.nanoTime() - start > MOVE_LIMIT.toNanos()) {
          return jobs;
        }
        Thread.sleep(POLL_INTERVAL);
      }
    }
  }

  /** An estimate from the bytes, which reaches the whole only once the slots are handed over. */
  private static long slotsCopied(SlotMove.Status job) {
    long total = Math.max(1, job.number("total_bytes"));
    return job.hasSucceeded()
        ? SLOTS_FROM_EACH
        : (SLOTS_FROM_EACH - 1) * Math.min(job.number("copied_bytes"), total) / total;
  }

  private ProgressBar progressBar() {
    boolean terminal = Optional.ofNullable(System.console()).map(Console::isTerminal).orElse(false);
    return new ProgressBarBuilder()
        .setTaskName("  Slots")
        .setInitialMax(SHARDS * SLOTS_FROM_EACH)
        .setStyle(ProgressBarStyle.ASCII)
        .hideEta()
        .setUpdateIntervalMillis(terminal ? 100 : 1000)
        .setConsumer(
            terminal
                ? new ConsoleProgressBarConsumer(out, LINE_WIDTH)
                : new DelegatingProgressBarConsumer(out::println, LINE_WIDTH))
        .build();
  }

  private static void delete(Path dir) throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
