package io.baton.cli.local;

import io.baton.net.Ports;
import io.baton.remote.admin.Convergence;
import io.baton.remote.admin.Waiting;
import io.baton.remote.topology.ReplicationRole;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A standalone primary and its replicas, as child processes. Each has a directory named after its
 * port.
 */
public final class LocalGroup implements AutoCloseable {
  private static final Duration SETTLE_LIMIT = Duration.ofSeconds(60);

  private final List<NodeProcess> nodes = new ArrayList<>();

  private LocalGroup() {}

  /**
   * Starts the nodes and waits until they answer. The first is the primary, unless their
   * directories remember a switchover.
   *
   * @param directives further arguments for the node on some ports
   */
  public static LocalGroup start(
      ServerProgram program,
      Path dir,
      List<Ports> allPorts,
      Function<Ports, List<String>> directives)
      throws IOException, InterruptedException {
    var group = new LocalGroup();
    try {
      for (Ports ports : allPorts) {
        List<String> arguments = new ArrayList<>(List.of("--repl-diskless-sync-delay", "0"));
        arguments.addAll(directives.apply(ports));
        if (!group.nodes.isEmpty()) {
          arguments.addAll(List.of("--replicaof", Ports.HOST, "" + allPorts.getFirst().client()));
        }
        group.nodes.add(
            NodeProcess.launch(program, dir.resolve("" + ports.client()), ports, arguments));
      }
      for (NodeProcess node : group.nodes) {
        node.awaitReady();
      }
      return group;
    } catch (IOException | InterruptedException | RuntimeException e) {
      group.close();
      throw e;
    }
  }

  public List<NodeProcess> nodes() {
    return List.copyOf(nodes);
  }

  /** Waits until one running node leads and has all the others as its replicas, and gives it. */
  public NodeProcess awaitPrimary() throws IOException, InterruptedException {
    List<NodeProcess> found = new ArrayList<>();
    Waiting.until(
        SETTLE_LIMIT,
        () -> {
          List<NodeProcess> running =
              nodes.stream().filter(node -> node.process().isAlive()).toList();
          for (NodeProcess node : running) {
            if (ReplicationRole.parse(node.require("ROLE"))
                    instanceof ReplicationRole.Primary primary
                && primary.replicas().size() == running.size() - 1) {
              found.add(node);
              return Optional.empty();
            }
          }
          return Optional.of("no node has all the others as its replicas");
        });
    return found.getFirst();
  }

  /** Like {@link #awaitPrimary}, and then waits until the nodes are ready. */
  public NodeProcess awaitSettled() throws IOException, InterruptedException {
    NodeProcess primary = awaitPrimary();
    Waiting.until(SETTLE_LIMIT, new Convergence(nodes)::started);
    return primary;
  }

  /** Has the primary hand over to a replica, waits for that, and gives the new primary. */
  public NodeProcess switchOver() throws IOException, InterruptedException {
    NodeProcess former = awaitPrimary();
    former.require("FAILOVER");
    Waiting.until(
        SETTLE_LIMIT,
        () -> {
          Map<String, String> info = former.info("replication");
          boolean done =
              "slave".equals(info.get("role"))
                  && "no-failover".equals(info.get("master_failover_state"));
          return done ? Optional.empty() : Optional.of(former + " has not handed over: " + info);
        });
    return awaitPrimary();
  }

  /** Kills the nodes that still run. */
  @Override
  public void close() {
    nodes.forEach(NodeProcess::kill);
  }
}
