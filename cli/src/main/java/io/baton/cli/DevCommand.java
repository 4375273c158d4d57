package io.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.baton.cli.cluster.JobWatch;
import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalController;
import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.cli.signal.Signals;
import io.baton.controller.ControllerOptions;
import io.baton.controller.model.Job;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.net.Ports;
import io.baton.proxy.ProxyOptions;
import io.baton.proxy.ProxyServer;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.helpers.NOPLogger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "dev",
    description = {
      "Run a cluster, its controller and a proxy on this machine, until Ctrl-C.",
      "",
      "The cluster keeps its data and its shape in DIR, so the next run goes on where",
      "this one stopped. Delete DIR to start afresh.",
      ""
    })
final class DevCommand implements Callable<Integer> {
  private static final int SENTINEL_PORT = 26_379;
  private static final int NODES_MEMORY_PERCENT = 90;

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

  @Option(names = "--standalone", description = "One primary with its replicas, behind a gateway.")
  boolean standalone;

  @Override
  public Integer call() throws IOException {
    DevLayout layout = chooseLayout();
    for (Ports ports : layout.ports()) {
      ports.requireFree();
    }
    layout.write(dir);
    Signals.interruptThisThread();
    return layout.standalone() ? runGroup(layout) : runCluster(layout);
  }

  private int runGroup(DevLayout layout) throws IOException {
    System.out.println(
        (layout.formed() ? "Resuming" : "Creating") + " the group in " + dir + "...");
    List<Endpoint> seeds =
        layout.ports().stream().map(ports -> new Endpoint(Ports.HOST, ports.client())).toList();
    List<String> directives =
        List.of(
            "--redirect-announce-address",
            layout.gateway().toString(),
            "--memory-guard-percent",
            memoryShare(layout));
    try (var _ = Gateway.start(GatewayOptions.of(layout.gateway(), seeds), NOPLogger.NOP_LOGGER);
        var group = LocalGroup.start(ServerProgram.baton(), dir, layout.ports(), _ -> directives)) {
      try (var controller =
          LocalController.start(
              dir.resolve("controller"), ControllerOptions.DEFAULT_PORT, SENTINEL_PORT)) {
        NodeProcess primary = group.awaitSettled();
        if (!layout.formed()) {
          controller.require(
              new Request.Adopt(primary.endpoint().toString()),
              new PrintWriter(System.out, true, UTF_8));
          layout.asFormed().write(dir);
        }
        System.out.println();
        group.nodes().forEach(node -> describe(node, node.equals(primary) ? "primary" : "replica"));
        System.out.printf(
            Locale.ROOT,
            "  Sentinel clients find it at %s:%d, as %s%n",
            Ports.HOST,
            controller.client().sentinelPort(),
            State.DEFAULT_NAME);
        try (var proxy = startProxy(group.nodes())) {
          sayReady(
              "valkey-cli -p %d   (the gateway, which leads to the primary)"
                  .formatted(layout.gateway().port()),
              proxy.port(),
              controller.address());
          return watch(group.nodes());
        }
      } catch (InterruptedException e) {
        return stop(group.nodes());
      }
    } catch (InterruptedException e) {
      return 0;
    }
  }

  private int stop(List<NodeProcess> nodes) throws IOException {
    System.out.println("\nStopping...");
    NodeProcess.stopAll(nodes);
    System.out.println("Stopped. The data is saved in " + dir + ".");
    return 0;
  }

  private int runCluster(DevLayout layout) throws IOException {
    try (var cluster =
        new LocalCluster(
            ServerProgram.baton(),
            dir,
            List.of(
                "--repl-diskless-sync-delay",
                "0",
                "--memory-guard-percent",
                memoryShare(layout)))) {
      System.out.println(
          (layout.formed() ? "Resuming" : "Creating") + " the cluster in " + dir + "...");
      List<NodeProcess> nodes = cluster.launchNodes(layout.ports());
      try (var controller =
          LocalController.start(dir.resolve("controller"), ControllerOptions.DEFAULT_PORT)) {
        for (NodeProcess node : nodes) {
          node.awaitReady();
        }
        prepare(cluster, controller, layout);
        try (var proxy = startProxy(nodes)) {
          describe(cluster, proxy.port(), controller.address());
          return watch(nodes);
        }
      } catch (InterruptedException e) {
        return stop(nodes);
      }
    }
  }

  /** The nodes share one machine, and each one's guard sees only its own process. */
  private static String memoryShare(DevLayout layout) {
    return "" + Math.max(1, NODES_MEMORY_PERCENT / layout.ports().size());
  }

  /** On the usual port if that is free, and otherwise on any. */
  private static ProxyServer startProxy(List<NodeProcess> nodes) throws IOException {
    int port =
        Ports.isFree(ProxyOptions.DEFAULT_PORT)
            ? ProxyOptions.DEFAULT_PORT
            : Ports.free(1).getFirst().client();
    List<Endpoint> seeds = nodes.stream().map(NodeProcess::endpoint).toList();
    return ProxyServer.start(
        ProxyOptions.of(new Endpoint(Ports.HOST, port), seeds), NOPLogger.NOP_LOGGER);
  }

  /** An option that was left out takes the value that is saved in the directory. */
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
              requireNonNullElse(shards, standalone ? 1 : base.shards()),
              requireNonNullElse(replicas, base.replicas()),
              requireNonNullElse(port, base.port()),
              standalone || base.standalone(),
              base.formed());
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
    if (saved.isPresent() && !wanted.equals(base)) {
      throw new IOException(
          "%s holds a cluster made with %s; use those options, choose another --dir, or delete it"
              .formatted(dir, base.options()));
    }
    if (saved.isEmpty()) {
      wanted.requireUnused(dir);
    }
    return wanted;
  }

  /** An earlier run may have been cut short at any point, or have had no controller. */
  private void prepare(LocalCluster cluster, LocalController controller, DevLayout layout)
      throws IOException, InterruptedException {
    var out = new PrintWriter(System.out, true, UTF_8);
    List<String> names = LocalController.names(cluster.nodes());
    List<Job.Summary> jobs = controller.client().jobs();
    if (!layout.formed()) {
      boolean created =
          !jobs.isEmpty()
              && new JobWatch(controller.client(), out)
                      .await(controller.client().job(jobs.getLast().id()))
                      .state()
                  == Job.Phase.SUCCEEDED;
      if (!created) {
        controller.require(new Request.Create(names, layout.replicas()), out);
      }
      layout.asFormed().write(dir);
    }
    try {
      if (layout.formed() && jobs.isEmpty()) {
        controller.require(new Request.Adopt(names.getFirst()), out);
      }
      cluster.awaitSettled(members(cluster));
    } catch (IOException | Refusal e) {
      // The user may have changed the cluster by hand, and needs it running to repair it.
      System.out.println("Warning: " + e.getMessage());
    }
  }

  /** The nodes that have not been removed from the cluster. */
  private static List<NodeProcess> members(LocalCluster cluster) throws IOException {
    List<NodeProcess> members = new ArrayList<>();
    for (NodeProcess node : cluster.nodes()) {
      if (!node.topology().served().isEmpty()) {
        members.add(node);
      }
    }
    return members.isEmpty() ? cluster.nodes() : members;
  }

  private void describe(LocalCluster cluster, int proxyPort, Endpoint controller)
      throws IOException {
    NodeProcess first = members(cluster).getFirst();
    TopologyView view = first.topology();
    System.out.println();
    for (NodeProcess node : cluster.nodes()) {
      NodeView self = node.self();
      String role =
          view.member(self.primaryId())
              .map(primary -> "replica of " + primary.address().port())
              .orElse(
                  self.slots().isEmpty()
                      ? "primary, no slots"
                      : "primary, slots " + self.slots().format(" "));
      describe(node, role);
    }
    sayReady(
        "valkey-cli -c -p %d   (or any cluster client, at %s)"
            .formatted(first.endpoint().port(), first.endpoint()),
        proxyPort,
        controller);
  }

  private static void describe(NodeProcess node, String role) {
    System.out.printf("  %-16s pid %-8d %s%n", node.endpoint(), node.pid(), role);
  }

  private void sayReady(String howToConnect, int proxyPort, Endpoint controller) {
    System.out.printf(
        """

        Connect:  %s
        Or:       valkey-cli -p %d   (the proxy, for any client)
        Manage:   baton cluster status%s
        Watch:    http://%s/
        Logs:     %s

        Ready. Press Ctrl-C to stop.
        """,
        howToConnect,
        proxyPort,
        controller.port() == ControllerOptions.DEFAULT_PORT ? "" : " --controller " + controller,
        controller,
        dir.resolve("*").resolve(NodeProcess.LOG_FILE));
  }

  /**
   * Waits until every node has exited. One exit stops no other node, since the user may be testing
   * a failure.
   */
  private static int watch(List<NodeProcess> nodes) throws InterruptedException {
    var running = new ArrayList<>(nodes);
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
