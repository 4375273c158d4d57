package io.baton.cli.local;

import io.baton.net.Ports;
import io.baton.remote.admin.ClusterFormation;
import io.baton.remote.admin.Convergence;
import io.baton.remote.admin.Waiter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A cluster of child processes. Each has a directory named after its port. */
public final class LocalCluster implements AutoCloseable {
  private static final Waiter WAITER = Waiter.sleeping(Duration.ofSeconds(60));
  private static final ClusterFormation FORMATION = new ClusterFormation(WAITER);

  private final ServerProgram program;
  private final Path dir;
  private final List<String> directives;
  private final List<NodeProcess> nodes = new ArrayList<>();

  /** A cluster with no nodes yet. Every node will get these arguments. */
  public LocalCluster(ServerProgram program, Path dir, List<String> directives) {
    this.program = program;
    this.dir = dir;
    this.directives =
        Stream.concat(Stream.of("--cluster-enabled", "yes"), directives.stream()).toList();
  }

  /** Starts and {@linkplain #form forms} a cluster on free ports. */
  public static LocalCluster start(
      ServerProgram program, Path dir, int shards, int replicas, String... directives)
      throws IOException, InterruptedException {
    var cluster = new LocalCluster(program, dir, List.of(directives));
    try {
      cluster.form(cluster.startNodes(Ports.free(shards * (1 + replicas))), shards);
      return cluster;
    } catch (IOException | InterruptedException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** Every node, in the order in which they were started. */
  public List<NodeProcess> nodes() {
    return List.copyOf(nodes);
  }

  /** Starts nodes side by side and waits until all answer. New ones do not know each other yet. */
  public List<NodeProcess> startNodes(List<Ports> allPorts)
      throws IOException, InterruptedException {
    List<NodeProcess> started = launchNodes(allPorts);
    for (NodeProcess node : started) {
      node.awaitReady();
    }
    return started;
  }

  /** Like {@link #startNodes}, without the wait. */
  public List<NodeProcess> launchNodes(List<Ports> allPorts) throws IOException {
    int first = nodes.size();
    for (Ports ports : allPorts) {
      nodes.add(NodeProcess.launch(program, dir.resolve("" + ports.client()), ports, directives));
    }
    return List.copyOf(nodes.subList(first, nodes.size()));
  }

  /** See {@link ClusterFormation#form}. */
  public void form(List<NodeProcess> members, int shards) throws IOException, InterruptedException {
    FORMATION.form(members, shards);
  }

  /** Starts a shard without slots, joins it to the cluster, and gives its primary. */
  public NodeProcess addShard(int replicas) throws IOException, InterruptedException {
    List<NodeProcess> shard = startNodes(Ports.free(1 + replicas));
    joinShard(shard);
    return shard.getFirst();
  }

  /** Joins the last nodes that were outside the cluster as one shard, led by the first of them. */
  public void joinShard(List<NodeProcess> shard) throws IOException, InterruptedException {
    FORMATION.introduce(nodes);
    for (NodeProcess replica : shard.subList(1, shard.size())) {
      FORMATION.replicate(replica, shard.getFirst());
    }
    awaitSettled();
  }

  /** Waits until all nodes agree on roles and slots, are up, and have their replicas in sync. */
  public void awaitSettled() throws IOException, InterruptedException {
    awaitSettled(nodes);
  }

  /** Like {@link #awaitSettled()}, but asks only these nodes. */
  public void awaitSettled(List<NodeProcess> members) throws IOException, InterruptedException {
    WAITER.until(new Convergence(members)::settled);
  }

  public void stop() throws IOException {
    NodeProcess.stopAll(nodes);
  }

  /** Kills the nodes that still run. */
  @Override
  public void close() {
    nodes.forEach(NodeProcess::kill);
  }
}
