package io.baton.node.dispatch;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.pubsub.Relay;
import io.baton.node.client.Connections;
import io.baton.node.pubsub.PubSub;
import io.baton.protocol.SlotSet;

/**
 * Notices that slots have left this node, however that came about, and lets go of the clients that
 * count on hearing of them here.
 */
public final class LostSlots {
  private final Cluster cluster;
  private final PubSub pubSub;
  private final Connections connections;
  private final Blocking blocking;
  private SlotSet ownSlots = SlotSet.EMPTY;
  private SlotSet shardSlots = SlotSet.EMPTY;

  public LostSlots(Cluster cluster, PubSub pubSub, Connections connections, Blocking blocking) {
    this.cluster = cluster;
    this.pubSub = pubSub;
    this.connections = connections;
    this.blocking = blocking;
  }

  /** Costs little if nothing has changed. */
  public void review() {
    Topology topology = cluster.topology();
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
      pubSub.dismiss(
          leftShard,
          slot -> {
            Member owner = topology.owner(slot);
            return owner != null && Relay.letsShardChannelsRoam(owner);
          });
      connections.watches().breakAll(leftNode);
      connections.tracking().invalidate(leftNode);
      blocking.reroute();
    }
  }
}
