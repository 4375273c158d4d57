package io.baton.remote.admin;

import io.baton.protocol.KeySlot;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Joins running nodes into a cluster, with commands that Redis and Valkey have too. Each step skips
 * what is done already, so a call that was cut short can be repeated.
 */
public final class ClusterFormation {
  private final Waiter waiter;

  public ClusterFormation(Waiter waiter) {
    this.waiter = waiter;
  }

  /**
   * Forms a cluster and waits until it has {@linkplain Convergence#settled settled}. The first
   * {@code shards} nodes share the slots evenly, and each further node {@code i} replicates node
   * {@code i % shards}.
   */
  public void form(List<? extends NodeHandle> nodes, int shards)
      throws IOException, InterruptedException {
    if (shards < 1 || shards > nodes.size()) {
      throw new IllegalArgumentException(nodes.size() + " nodes cannot make " + shards + " shards");
    }
    for (int i = 0; i < shards; i++) {
      int next = (i + 1) * KeySlot.COUNT / shards;
      assign(nodes.get(i), i * KeySlot.COUNT / shards, next - 1, i + 1);
    }
    introduce(nodes);
    for (int i = shards; i < nodes.size(); i++) {
      replicate(nodes.get(i), nodes.get(i % shards));
    }
    waiter.until(new Convergence(nodes)::settled);
  }

  /** Introduces every pair, which is quicker than gossip, and waits until all are connected. */
  public void introduce(List<? extends NodeHandle> nodes) throws IOException, InterruptedException {
    List<NodeView> selves = new ArrayList<>();
    for (NodeHandle node : nodes) {
      selves.add(node.topology().myself());
    }
    for (int i = 0; i < nodes.size(); i++) {
      TopologyView view = nodes.get(i).topology();
      for (int other = i + 1; other < nodes.size(); other++) {
        if (view.member(selves.get(other).id()).isEmpty()) {
          Endpoint at = nodes.get(other).endpoint();
          int busPort = selves.get(other).ref().busPort();
          nodes.get(i).require("CLUSTER", "MEET", at.host(), "" + at.port(), "" + busPort);
        }
      }
    }
    waiter.until(new Convergence(nodes)::connected);
  }

  /** Has a node follow a primary that it has met, without waiting for the data. */
  public void replicate(NodeHandle replica, NodeHandle primary) throws IOException {
    if (replica.topology().myself().isPrimary()) {
      replica.require("CLUSTER", "REPLICATE", primary.topology().myself().id());
    }
  }

  /** Distinct epochs spare the primaries the rounds in which they would resolve collisions. */
  private static void assign(NodeHandle primary, int first, int last, long epoch)
      throws IOException {
    TopologyView view = primary.topology();
    if (view.myself().slots().isEmpty()) {
      primary.require("CLUSTER", "ADDSLOTSRANGE", "" + first, "" + last);
    }
    if (view.members().size() == 1 && !view.isHandshaking() && view.myself().configEpoch() == 0) {
      primary.require("CLUSTER", "SET-CONFIG-EPOCH", "" + epoch);
    }
  }
}
