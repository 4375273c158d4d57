package io.baton.cluster.membership;

import io.baton.cluster.file.NodeLine;
import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.OpenSlot;
import io.baton.protocol.SlotSet;

/** Describes members as lines of CLUSTER NODES and of the cluster file. */
final class NodeLines {
  private NodeLines() {}

  /** A replica is shown with its primary's epoch. */
  static NodeLine of(Topology topology, Member member, Address address, SlotSet slots) {
    Member primary = topology.primaryOf(member);
    return new NodeLine(
        member.id(),
        address,
        member.profile,
        primary.shardId,
        member.isMyself(),
        member.primary,
        primary.equals(member) ? null : primary.id(),
        new Claim(primary.claim.epoch(), slots));
  }

  static String forClients(Topology topology, Member member, String ip, int port) {
    Address shown = new Address(Address.fits(ip) ? ip : "", port, member.address.busPort());
    Contact contact = member.contact;
    String health =
        switch (member.health.state) {
          case ALIVE -> "";
          case SUSPECTED -> ",fail?";
          case FAILED -> ",fail";
        };
    String line =
        of(topology, member, shown, member.owned)
            .forClients(
                health,
                contact.pingSentWallMillis(),
                contact.pongReceivedWallMillis(),
                contact.isConnected());
    return member.isMyself() ? line + OpenSlot.words(topology.openSlots().all()) : line;
  }
}
