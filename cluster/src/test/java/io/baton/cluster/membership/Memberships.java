package io.baton.cluster.membership;

import io.baton.cluster.link.Peers;

/** Lets the tests of other packages build links on a topology. */
public final class Memberships {
  private Memberships() {}

  public static Peers peersOf(Topology topology) {
    return new TopologyPeers(topology);
  }
}
