package io.baton.testkit;

import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.ReplicationRole;
import java.util.ArrayList;
import java.util.List;

/** A primary and its replicas, whose roles may change. */
public final class Shard {
  private final List<TestNode> nodes;
  private final boolean clustered;

  Shard(List<TestNode> nodes, boolean clustered) {
    this.nodes = List.copyOf(nodes);
    this.clustered = clustered;
  }

  /** In the order in which they were started, stopped ones included. */
  public List<TestNode> nodes() {
    return nodes;
  }

  /** Waits until exactly one node leads, as after a failover, and gives it. */
  public TestNode primary() {
    List<TestNode> leaders = new ArrayList<>();
    Await.until(
        "there is one primary among " + nodes,
        () -> {
          leaders.clear();
          nodes.stream().filter(TestNode::isPrimary).forEach(leaders::add);
          return leaders.size() == 1;
        });
    return leaders.getFirst();
  }

  /** Those that run. */
  public List<TestNode> replicas() {
    TestNode primary = primary();
    return nodes.stream().filter(node -> node.isRunning() && !node.equals(primary)).toList();
  }

  /** Has a replica take over, as in planned maintenance, and gives it once the others follow it. */
  public TestNode switchOver() {
    awaitReplicas();
    TestNode successor =
        replicas().stream()
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("no replica runs among " + nodes));
    if (clustered) {
      successor.call("CLUSTER", "FAILOVER");
    } else {
      primary().call("FAILOVER", "TO", successor.host(), "" + successor.port());
    }
    Await.until(successor + " takes over", successor::isPrimary);
    awaitReplicas();
    return successor;
  }

  /** Waits until the running replicas have all that was written before this call. */
  public void awaitReplicas() {
    TestNode primary = primary();
    long offset = primary.info().number("master_repl_offset");
    for (TestNode replica : replicas()) {
      Await.until(
          replica + " catches up with " + primary,
          () -> {
            InfoFields info = replica.info();
            return info.number("master_port") == primary.port()
                && info.isFollowing()
                && info.number("master_repl_offset") >= offset
                && ReplicationRole.parse(primary.call("ROLE"))
                    instanceof ReplicationRole.Primary role
                && role.replicas().stream().anyMatch(listed -> listed.port() == replica.port());
          });
    }
  }
}
