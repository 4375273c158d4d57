package io.baton.cli.local;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds what keeps a set of nodes from being one healthy cluster. */
final class Settling {
  private Settling() {}

  /** A node that has not yet met all of the others. */
  static Optional<String> stranger(List<NodeProcess> nodes) throws IOException {
    for (NodeProcess node : nodes) {
      List<Integer> known =
          node.members().stream().filter(Member::isHealthy).map(Member::port).toList();
      for (NodeProcess other : nodes) {
        if (!known.contains(other.ports().client())) {
          return Optional.of(node + " is not connected to " + other);
        }
      }
    }
    return Optional.empty();
  }

  /** A stranger, a disagreement about roles or slots, a node that is down, or a replica behind. */
  static Optional<String> obstacle(List<NodeProcess> nodes) throws IOException {
    Optional<String> found = stranger(nodes);
    if (found.isEmpty()) {
      found = dissenter(nodes);
    }
    return found.isEmpty() ? laggard(nodes) : found;
  }

  private static Optional<String> dissenter(List<NodeProcess> nodes) throws IOException {
    List<String> agreed = roles(nodes.getFirst());
    for (NodeProcess node : nodes) {
      if (!roles(node).equals(agreed)) {
        return Optional.of(node + " and " + nodes.getFirst() + " disagree on roles or slots");
      }
      if (!"ok".equals(node.clusterInfo().get("cluster_state"))) {
        return Optional.of(node + " reports that the cluster is down");
      }
    }
    return Optional.empty();
  }

  private static List<String> roles(NodeProcess node) throws IOException {
    return node.members().stream().map(Member::role).sorted().toList();
  }

  /** Primaries are asked first, so that a replica can be found in sync while writes go on. */
  private static Optional<String> laggard(List<NodeProcess> nodes) throws IOException {
    var offsetByPort = new HashMap<String, Long>();
    for (NodeProcess node : nodes) {
      offsetByPort.put("" + node.ports().client(), offset(node.info("replication")));
    }
    for (NodeProcess node : nodes) {
      Map<String, String> info = node.info("replication");
      if ("slave".equals(info.get("role"))
          && !("up".equals(info.get("master_link_status"))
              && offset(info) >= offsetByPort.getOrDefault(info.get("master_port"), 0L))) {
        return Optional.of(node + " has not caught up with its primary");
      }
    }
    return Optional.empty();
  }

  private static long offset(Map<String, String> replication) {
    return Long.parseLong(replication.getOrDefault("master_repl_offset", "0"));
  }
}
