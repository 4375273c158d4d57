package io.baton.remote.admin;

import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks on a cluster's nodes, as {@link Waiting.Condition}s: each says what is still missing. */
public final class Convergence {
  private final List<NodeHandle> nodes;

  /** Only these nodes are asked. The cluster may have others, which may be down. */
  public Convergence(List<? extends NodeHandle> nodes) {
    this.nodes = List.copyOf(nodes);
  }

  /** Each node has a working link to every other. */
  public Optional<String> connected() throws IOException {
    return connected(views());
  }

  /** The nodes are connected, agree on each other's roles and slots, and serve clients. */
  public Optional<String> agreed() throws IOException {
    return agreed(views());
  }

  /**
   * The nodes agree, also on members that are not asked. No node is being met, no slot is open, the
   * replicas have caught up, and no node is still {@linkplain #started starting}.
   */
  public Optional<String> settled() throws IOException {
    List<TopologyView> views = views();
    Optional<String> missing = agreed(views);
    if (missing.isPresent()) {
      return missing;
    }
    for (TopologyView view : views) {
      if (view.isHandshaking() || !view.agreesWith(views.getFirst())) {
        return disagreement(view, views.getFirst());
      }
      if (!view.myself().openSlots().isEmpty()) {
        return Optional.of(view.myself() + " is moving a slot key by key");
      }
    }
    missing = caughtUp(views);
    return missing.isPresent() ? missing : started();
  }

  /** Each node is ready, or has been waited for long enough. Standalone nodes can be asked too. */
  public Optional<String> started() throws IOException {
    for (NodeHandle node : nodes) {
      InfoFields info = node.fields("INFO", "server");
      if (info.isStarting()) {
        return Optional.of(info.describeUnready(node.endpoint()));
      }
    }
    return Optional.empty();
  }

  private List<TopologyView> views() throws IOException {
    List<TopologyView> views = new ArrayList<>();
    for (NodeHandle node : nodes) {
      views.add(node.topology());
    }
    return views;
  }

  private static Optional<String> connected(List<TopologyView> views) {
    for (TopologyView view : views) {
      for (TopologyView other : views) {
        if (view.member(other.myself().id()).filter(NodeView::isReachable).isEmpty()) {
          return Optional.of(view.myself() + " is not connected to " + other.myself());
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> agreed(List<TopologyView> views) throws IOException {
    Optional<String> missing = connected(views);
    if (missing.isPresent()) {
      return missing;
    }
    for (TopologyView view : views) {
      for (TopologyView other : views) {
        if (!view.confirms(other.myself())) {
          return disagreement(view, other);
        }
      }
    }
    for (NodeHandle node : nodes) {
      if (!node.fields("CLUSTER", "INFO").text("cluster_state").equals("ok")) {
        return Optional.of(node.endpoint() + " reports that the cluster is down");
      }
    }
    return Optional.empty();
  }

  private static Optional<String> disagreement(TopologyView one, TopologyView other) {
    return Optional.of(one.myself() + " and " + other.myself() + " disagree on roles or slots");
  }

  /** All primaries' offsets are read first, so that a replica can reach them while writes go on. */
  private Optional<String> caughtUp(List<TopologyView> views) throws IOException {
    Map<String, Long> offsets = new HashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      NodeView self = views.get(i).myself();
      if (self.isPrimary()) {
        offsets.put(self.id(), replication(i).number("master_repl_offset"));
      }
    }
    for (int i = 0; i < nodes.size(); i++) {
      NodeView self = views.get(i).myself();
      if (self.isReplica()) {
        InfoFields info = replication(i);
        if (!info.isInSync()
            || info.number("master_repl_offset") < offsets.getOrDefault(self.primaryId(), 0L)) {
          return Optional.of(self + " has not caught up with its primary");
        }
      }
    }
    return Optional.empty();
  }

  private InfoFields replication(int node) throws IOException {
    return nodes.get(node).fields("INFO", "replication");
  }
}
