package io.baton.cli;

import static java.util.Objects.requireNonNullElse;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.Member;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "dev",
    description = {
      "Run a cluster on this machine, until Ctrl-C.",
      "",
      "The cluster keeps its data and its shape in DIR, so the next run goes on where",
      "this one stopped. Delete DIR to start afresh.",
      ""
    })
final class DevCommand implements Callable<Integer> {
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);

  @Option(names = "--shards", paramLabel = "N", description = "Shards (default: 3).")
  @Nullable Integer shards;

  @Option(names = "--replicas", paramLabel = "N", description = "Replicas per shard (default: 1).")
  @Nullable Integer replicas;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The first of the nodes' consecutive ports (default: 7000).")
  @Nullable Integer port;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where data and logs are kept (default: ./baton-dev).")
  Path dir = Path.of("baton-dev");

  @Override
  public Integer call() throws IOException {
    DevLayout layout = chooseLayout();
    for (Ports ports : layout.ports()) {
      ports.requireFree();
    }
    layout.write(dir);
    Signals.interruptThisThread();
    try (var cluster =
        new LocalCluster(ServerProgram.baton(), dir, List.of("--repl-diskless-sync-delay", "0"))) {
      try {
        start(cluster, layout);
        describe(cluster);
        return watch(cluster);
      } catch (InterruptedException e) {
        System.out.println("\nStopping...");
      }
      cluster.stop();
      System.out.println("Stopped. The data is saved in " + dir + ".");
      return 0;
    }
  }

  /** Options that were left out mean what the directory already holds. */
  private DevLayout chooseLayout() throws IOException {
    if (Files.isRegularFile(dir)) {
      throw new IOException(dir + " is not a directory");
    }
    Optional<DevLayout> saved = DevLayout.read(dir);
    DevLayout base = saved.orElse(DevLayout.DEFAULT);
    DevLayout wanted;
    try {
      wanted =
          new DevLayout(
              requireNonNullElse(shards, base.shards()),
              requireNonNullElse(replicas, base.replicas()),
              requireNonNullElse(port, base.port()),
              base.formed());
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
    if (saved.isPresent() && !wanted.equals(base)) {
      throw new IOException(
          "%s holds a cluster made with %s; use those options, choose another --dir, or delete it"
              .formatted(dir, base.options()));
    }
    return wanted;
  }

  private void start(LocalCluster cluster, DevLayout layout)
      throws IOException, InterruptedException {
    System.out.println(
        (layout.formed() ? "Resuming" : "Creating") + " the cluster in " + dir + "...");
    List<NodeProcess> nodes = cluster.startNodes(layout.ports());
    if (!layout.formed()) {
      cluster.form(nodes, layout.shards());
      layout.asFormed().write(dir);
      return;
    }
    try {
      cluster.awaitSettled(nodes);
    } catch (IOException e) {
      // Its user may have changed it by hand, and needs it running to repair it.
      System.out.println("Warning: " + e.getMessage());
    }
  }

  private void describe(LocalCluster cluster) throws IOException {
    NodeProcess first = cluster.nodes().getFirst();
    List<Member> members = first.members();
    System.out.println();
    for (NodeProcess node : cluster.nodes()) {
      Member self = node.self();
      String role =
          members.stream()
              .filter(member -> member.id().equals(self.primaryId()))
              .map(primary -> "replica of " + primary.port())
              .findFirst()
              .orElse(
                  self.slots().isEmpty() ? "primary, no slots" : "primary, slots " + self.slots());
      System.out.printf("  %-16s pid %-8d %s%n", node.endpoint(), node.pid(), role);
    }
    System.out.printf(
        """

        Connect:  valkey-cli -c -p %d   (or any cluster client, at %s)
        Logs:     %s
        Ready. Press Ctrl-C to stop.
        """,
        first.endpoint().port(), first.endpoint(), dir.resolve("*").resolve(NodeProcess.LOG_FILE));
  }

  /** One node's exit leaves the others running, since its user may be trying out just that. */
  private static int watch(LocalCluster cluster) throws InterruptedException {
    var running = new ArrayList<>(cluster.nodes());
    int exitCode = 0;
    while (!running.isEmpty()) {
      Thread.sleep(WATCH_INTERVAL);
      for (NodeProcess node : List.copyOf(running)) {
        if (!node.process().isAlive()) {
          running.remove(node);
          System.out.println(node.describeExit());
          exitCode = node.process().exitValue() == 0 ? exitCode : 1;
        }
      }
    }
    return exitCode;
  }
}
