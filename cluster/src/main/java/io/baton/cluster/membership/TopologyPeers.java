package io.baton.cluster.membership;

import io.baton.cluster.link.Peers;
import io.baton.cluster.model.NodeId;

/** Answers the links' questions about members from the topology. */
record TopologyPeers(Topology topology) implements Peers {
  @Override
  public NodeId myId() {
    return topology.myself().id();
  }

  @Override
  public boolean isMember(NodeId id) {
    return topology.member(id) != null;
  }

  @Override
  public boolean isAuthenticated(NodeId id) {
    Member member = topology.member(id);
    return member != null && member.authenticated;
  }

  @Override
  public void setAuthenticated(NodeId id, boolean authenticated) {
    Member member = topology.member(id);
    if (member != null) {
      topology.setAuthenticated(member, authenticated);
    }
  }

  @Override
  public void clearAuthenticated() {
    topology.members().forEach(member -> topology.setAuthenticated(member, false));
  }

  @Override
  public int authenticatedEver() {
    return topology.authenticatedEver();
  }
}
