package io.baton.node.dispatch;

import io.baton.cluster.membership.Topology;
import io.baton.node.Node;
import io.baton.protocol.SlotSet;

/**
 * Notices that slots have left this node, however that came about, and lets go of the clients that
 * count on hearing of them here.
 */
public final class LostSlots {
  private final Node node;
  private SlotSet ownSlots = SlotSet.EMPTY;
  private SlotSet shardSlots = SlotSet.EMPTY;

  public LostSlots(Node node) {
    this.node = node;
  }

  /** Costs little if nothing has changed. */
  public void review() {
    Topology topology = node.cluster().topology();
    SlotSet own = topology.slotsOf(topology.myself());
    SlotSet shard = topology.slotsOf(topology.primaryOf(topology.myself()));
    if (own.equals(ownSlots) && shard.equals(shardSlots)) {
      return;
    }
    SlotSet leftShard = shardSlots.minus(shard);
    SlotSet leftNode = ownSlots.minus(own).union(leftShard);
    ownSlots = own;
    shardSlots = shard;
    if (!leftNode.isEmpty()) {
      // A primary that has become a replica of its own shard still gets the shard's messages.
      node.pubSub().dismiss(leftShard);
      node.connections().watches().breakAll(leftNode);
      node.connections().tracking().invalidate(leftNode);
      node.connections().blocking().reroute();
    }
  }
}
