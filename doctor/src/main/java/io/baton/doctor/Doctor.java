package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.remote.blocking.Connector;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Examines a cluster through any of its nodes, or a standalone server. It changes nothing. */
public final class Doctor {
  private static final int MAX_NODES_AT_ONCE = 128;

  private final Duration scanTime;
  private final Connector connector;
  private final Map<Endpoint, NodeFacts> facts = new ConcurrentHashMap<>();
  private final Map<Endpoint, String> silent = new ConcurrentHashMap<>();
  private final Queue<String> notes = new ConcurrentLinkedQueue<>();
  private final Semaphore turns = new Semaphore(MAX_NODES_AT_ONCE);

  private Doctor(Duration scanTime, Connector connector) {
    this.connector = connector;
    this.scanTime = scanTime;
  }

  /**
   * Blocks until every node has answered or been given up.
   *
   * @param scanTime how long a node of Redis or Valkey may be scanned; with zero it is not watched
   *     either
   */
  public static Report examine(Endpoint node, Duration scanTime) {
    return examine(node, scanTime, Connector.PLAIN);
  }

  /** The same, for nodes that want a password or TLS. */
  public static Report examine(Endpoint node, Duration scanTime, Connector connector) {
    return new Doctor(scanTime, connector).run(node);
  }

  private Report run(Endpoint first) {
    TopologyView view = null;
    try {
      view = viewAt(first);
      visitAll(
          view == null ? List.of(first) : view.members().stream().map(NodeView::address).toList());
    } catch (IOException | IllegalStateException e) {
      silent.put(first, String.valueOf(e.getMessage()));
    }
    var exam = new Examination(view, sorted(facts), sorted(silent));
    List<Finding> findings = new ArrayList<>();
    exam.silent().forEach((node, cause) -> findings.add(unreachable(exam, node, cause)));
    if (view != null) {
      new Availability(exam, view, findings::add).check();
    }
    exam.nodes().forEach(node -> syncProblem(node).ifPresent(findings::add));
    new DataSkew(exam, findings::add).check();
    exam.nodes().forEach(node -> new RequestSkew(node, findings::add).check());
    findings.sort(Comparator.comparing(Finding::kind));
    return new Report(
        facts.size() + silent.size(),
        exam.keys(),
        findings,
        view == null ? null : busiest(exam),
        notes.stream().sorted().toList());
  }

  private @Nullable TopologyView viewAt(Endpoint node) throws IOException {
    try (RespClient client = RespClient.connect(node, NodeExam.TIMEOUT, connector)) {
      return client.fields("INFO", "cluster").number("cluster_enabled") == 0
          ? null
          : client.topology();
    }
  }

  private void visitAll(List<Endpoint> nodes) {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      nodes.forEach(node -> threads.execute(() -> visit(node)));
    }
  }

  private void visit(Endpoint node) {
    turns.acquireUninterruptibly();
    try {
      facts.put(node, NodeExam.of(node, connector, scanTime, notes::add));
    } catch (IOException | InterruptedException e) {
      silent.put(node, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      silent.put(node, "its reply makes no sense: " + e.getMessage());
    } finally {
      turns.release();
    }
  }

  private static Finding unreachable(Examination exam, Endpoint node, String cause) {
    return new Finding(
        Kind.UNREACHABLE_NODE,
        node + " could not be examined: " + cause + ".",
        exam.view() == null
            ? "Check the address, and that the node runs."
            : "Start it, or check the way to it. If it is gone for good: "
                + exam.remedy(
                    "baton cluster remove-node " + node, "CLUSTER FORGET on every node."));
  }

  private static Optional<Finding> syncProblem(NodeFacts node) {
    String remedy =
        switch (node.info().text("sync_state")) {
          case "alone" ->
              "Start a replica, which joins the set by itself. To refuse writes meanwhile: CONFIG"
                  + " SET min-replicas-to-write 1";
          case "out_of_sync" ->
              "Start a node that has all writes. If none is left, send the best one "
                  + (node.cluster() == null ? "GROUP LEAD." : "CLUSTER FAILOVER FORCE.");
          case "refused" -> "Mend that, or: CONFIG SET replication-mode async";
          default ->
              "Check its links to its replicas, and to the "
                  + (node.cluster() == null ? "controller." : "other primaries.");
        };
    return node.info()
        .describeSyncProblem(node.address())
        .map(problem -> new Finding(Kind.NO_IN_SYNC_REPLICA, problem + ".", remedy));
  }

  private static Report.Bus busiest(Examination exam) {
    return exam.nodes().stream()
        .flatMap(node -> Stream.ofNullable(node.cluster()))
        .map(NodeFacts.ClusterFacts::bus)
        .reduce(
            new Report.Bus(0, 0),
            (one, other) ->
                new Report.Bus(
                    Math.max(one.heartbeatBytesPerSecond(), other.heartbeatBytesPerSecond()),
                    Math.max(one.pubSubBytesPerSecond(), other.pubSubBytesPerSecond())));
  }

  private static <T> Map<Endpoint, T> sorted(Map<Endpoint, T> byNode) {
    Map<Endpoint, T> sorted =
        new TreeMap<>(Comparator.comparing(Endpoint::host).thenComparingInt(Endpoint::port));
    sorted.putAll(byNode);
    return sorted;
  }
}
