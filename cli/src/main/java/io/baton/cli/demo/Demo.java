package io.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalController;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Progress;
import io.baton.controller.model.Request;
import io.baton.controller.model.Step;
import io.baton.net.Ports;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Grows a cluster from three shards to four while clients check every reply. */
public final class Demo {
  private static final int SHARDS = 3;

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
  public boolean run(Path dir) throws IOException, InterruptedException {
    List<String> directives = List.of("--save=", "--repl-diskless-sync-delay=0");
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, directives)) {
      out.println(
          "Starting a controller, three shards with a replica each, and two spare nodes...");
      List<Ports> ports = Ports.free(2 * (SHARDS + 1) + 1);
      cluster.launchNodes(ports.subList(1, ports.size()));
      try (var controller =
          LocalController.start(dir.resolve("controller"), ports.getFirst().client())) {
        return grow(cluster.nodes(), controller);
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
    List<Job> jobs = new ArrayList<>();
    LoadReport.Change growth =
        () -> {
          out.println("Adding the spare nodes as a fourth shard, slowly enough to watch...");
          jobs.add(controller.run(addShard, pace, progress));
        };
    LoadReport report = LoadReport.of(growth, nodes.getFirst().endpoint(), keys, out);
    out.print(report.text());
    printHolds(jobs.getFirst());
    boolean passed = report.isClean() && jobs.getFirst().state() == Job.Phase.SUCCEEDED;
    out.printf("%n%s%n", passed ? "The cluster grew with no error and no lost write." : "FAILED");
    return passed;
  }

  private void printHolds(Job job) {
    out.printf("%nHow long each handover held writes to its slots%n");
    for (int i = 0; i < job.progress().size(); i++) {
      Progress step = job.progress().get(i);
      if (job.plan().steps().get(i) instanceof Step.Move move
          && step.state() == Progress.Phase.DONE) {
        out.printf(
            Locale.ROOT,
            "  Slots %-12s %.2f ms%n",
            move.slots(),
            LoadReport.millis(step.holdMicros()));
      }
    }
    if (job.state() != Job.Phase.SUCCEEDED) {
      out.printf("  The job %s. %s%n", job.state(), job.message());
    }
  }
}
