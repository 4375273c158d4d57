package io.baton.cluster;

import org.jspecify.annotations.Nullable;

/** Composes this node's messages from what it knows now. */
final class Composer {
  private final Topology topology;
  private final Roster roster;
  private final Gossip gossip;
  private final ClusterHost host;

  Composer(Topology topology, Roster roster, Gossip gossip, ClusterHost host) {
    this.topology = topology;
    this.roster = roster;
    this.gossip = gossip;
    this.host = host;
  }

  Message.Heartbeat heartbeat(Message.Kind kind, @Nullable Contact listener) {
    return new Message.Heartbeat(
        kind, header(), gossip.tell(listener), topology.shardOf(topology.myself()), roster.bans());
  }

  Message.Fail fail(Member subject) {
    return new Message.Fail(header(), subject.id());
  }

  Message.Update update(Member subject) {
    return new Message.Update(header(), subject.id(), subject.claim);
  }

  private Message.Header header() {
    Member myself = topology.myself();
    return new Message.Header(
        myself.id(),
        myself.address.withIp(""),
        myself.primaryId,
        topology.currentEpoch(),
        topology.primaryOf(myself).claim,
        host.replicationOffset(),
        /* baton= */ true,
        topology.isFullyCovered());
  }
}
