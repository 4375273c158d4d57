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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Examines a cluster through any of its nodes, or a standalone server with its primary and
 * replicas. It changes nothing.
 */
public final class Doctor {
  private static final int MAX_NODES_AT_ONCE = 128;
  private static final int MAX_STANDALONE_NODES = 1024;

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
    return new Doctor(scanTime, connector).run(List.of(node), Set.of());
  }

  /**
   * Examines what a controller manages, whichever of its nodes answer.
   *
   * @param standalone whether the nodes are all the members of a group
   */
  public static Report examineManaged(
      List<Endpoint> nodes, boolean standalone, Connector connector) {
    return new Doctor(Duration.ZERO, connector)
        .run(nodes, standalone ? Set.copyOf(nodes) : Set.of());
  }

  private Report run(List<Endpoint> known, Set<Endpoint> adopted) {
    TopologyView view = adopted.isEmpty() ? anyView(known) : null;
    Set<Endpoint> members = new HashSet<>(adopted);
    if (view != null) {
      silent.clear();
      visitAll(view.members().stream().map(NodeView::address).toList());
    } else if (adopted.isEmpty()) {
      visitStandalone(known, members);
    } else {
      visitAll(known);
    }
    var exam = new Examination(view, sorted(facts), sorted(silent), members);
    List<Finding> findings = new ArrayList<>();
    exam.silent().forEach((node, cause) -> findings.add(unreachable(exam, node, cause)));
    if (view != null) {
      new Availability(exam, view, findings::add).check();
    } else if (!facts.isEmpty()) {
      new GroupAvailability(exam, findings::add).check();
    }
    exam.nodes().forEach(node -> new NodeHealth(exam, node, findings::add).check());
    new Differences(exam, findings::add).check();
    new DataSkew(exam, findings::add).check();
    exam.nodes().forEach(node -> new RequestSkew(node, findings::add).check());
    findings.sort(Comparator.comparing(Finding::severity).thenComparing(Finding::kind));
    return new Report(
        facts.size() + silent.size(),
        exam.keys(),
        findings,
        view == null ? null : busiest(exam),
        notes.stream().sorted().toList());
  }

  /** Null if the first node that answers is standalone, or if none does. */
  private @Nullable TopologyView anyView(List<Endpoint> nodes) {
    for (Endpoint node : nodes) {
      try {
        return viewAt(node);
      } catch (IOException | IllegalStateException e) {
        silent.put(node, String.valueOf(e.getMessage()));
      }
    }
    return null;
  }

  /** Visits the nodes, and all that they lead to. Notes which of those a group lists. */
  private void visitStandalone(List<Endpoint> first, Set<Endpoint> members) {
    List<Endpoint> due = first.stream().filter(node -> !silent.containsKey(node)).toList();
    Set<Endpoint> seen = new HashSet<>(first);
    Set<String> processes = new HashSet<>();
    while (!due.isEmpty() && seen.size() <= MAX_STANDALONE_NODES) {
      visitAll(due);
      List<Endpoint> found = new ArrayList<>();
      for (Endpoint address : due) {
        NodeFacts node = facts.get(address);
        // A node may have been named in two ways.
        if (node == null || !processes.add(node.info().text("run_id"))) {
          facts.remove(address);
          continue;
        }
        List<Endpoint> listed = node.group() == null ? List.of() : node.group().others();
        members.addAll(listed);
        found.addAll(listed);
        node.info().primary().ifPresent(found::add);
        // A backup or an import is listed as a replica too, without a port.
        node.info().replicas().keySet().stream()
            .filter(replica -> replica.port() != 0)
            .forEach(found::add);
      }
      due = found.stream().filter(seen::add).toList();
    }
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
        exam.nodes().isEmpty() ? Finding.Severity.OUTAGE : Finding.Severity.WARNING,
        node + " could not be examined: " + cause + ".",
        exam.view() == null
            ? "Check the address, and that the node runs."
            : "Start it, or check the way to it. If it is gone for good: "
                + exam.remedy(
                    "baton cluster remove-node " + node, "CLUSTER FORGET on every node."));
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
