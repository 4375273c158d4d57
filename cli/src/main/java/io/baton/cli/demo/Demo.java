package io.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalController;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Grows a cluster from three shards to four while clients check every reply. */
public final class Demo {
  private static final int SHARDS = 3;
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration STEADY = Duration.ofSeconds(2);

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
    List<String> directives = List.of("--save=", "--repl-diskless-sync-delay=0");
    boolean keepLogs = true;
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, directives)) {
      out.println(
          "Starting a controller, three shards with a replica each, and two spare nodes...");
      List<Ports> ports = Ports.free(2 * (SHARDS + 1) + 1);
      cluster.launchNodes(ports.subList(1, ports.size()));
      try (var controller =
          LocalController.start(dir.resolve("controller"), ports.getFirst().client())) {
        boolean passed = grow(cluster.nodes(), controller);
        keepLogs = !passed;
        return passed;
      }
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

  private boolean grow(List<NodeProcess> nodes, LocalController controller)
      throws IOException, InterruptedException {
    for (NodeProcess node : nodes) {
      node.awaitReady();
    }
    var progress = new PrintWriter(out, true, UTF_8);
    List<String> names = LocalController.names(nodes);
    controller.require(new Request.Create(names.subList(0, 2 * SHARDS), 1), progress);
    var addShard = new Request.AddShard(names.get(2 * SHARDS), List.of(names.getLast()), null);
    var pace = new Pace(SHARDS, Math.max(MIN_BANDWIDTH, (long) keys * BANDWIDTH_PER_KEY));
    try (var load = new CheckedLoad(nodes.getFirst().endpoint(), keys)) {
      out.printf(Locale.ROOT, "Loading %,d keys...%n", keys);
      load.fill();
      out.printf("Starting %d clients that check every reply...%n", CheckedLoad.CLIENTS);
      load.start();
      Thread.sleep(WARM_UP);
      Histogram warmUp = load.takeLatencies();
      Thread.sleep(STEADY);
      Histogram before = load.takeLatencies();

      out.println("Adding the spare nodes as a fourth shard, slowly enough to watch...");
      Job job = controller.run(addShard, pace, progress);
      // The clients go on for a moment, so that they meet the redirects.
      Thread.sleep(STEADY);
      load.stop();
      Histogram during = load.takeLatencies();

      out.println("Reading every key back...");
      long redirects = load.redirects();
      load.verify();
      long operations = warmUp.getTotalCount() + before.getTotalCount() + during.getTotalCount();
      var report = new Report(operations, redirects, load.findings(), before, during, job);
      out.print(report.text());
      return report.passed();
    }
  }

  private static void delete(Path dir) throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
