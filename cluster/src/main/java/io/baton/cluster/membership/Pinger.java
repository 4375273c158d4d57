package io.baton.cluster.membership;

import io.baton.cluster.link.Links;
import io.baton.cluster.model.Address;
import io.baton.cluster.wire.Message;
import io.baton.runtime.Endpoint;
import org.jspecify.annotations.Nullable;

/** Keeps a link to every node, and decides when to ping on it. */
final class Pinger {
  private final Topology topology;
  private final Ownership ownership;
  private final Gossip gossip;
  private final Composer composer;
  private final Links links;
  private final ClusterHost host;
  private boolean hadOffset;

  Pinger(
      Topology topology,
      Ownership ownership,
      Gossip gossip,
      Composer composer,
      Links links,
      ClusterHost host) {
    this.topology = topology;
    this.ownership = ownership;
    this.gossip = gossip;
    this.composer = composer;
    this.links = links;
    this.host = host;
  }

  void tendMembers() {
    // A replica is offered to clients only once it has an offset, so that news does not wait.
    boolean hasOffset = !topology.myself().primary && host.replicationOffset() != 0;
    for (Member member : topology.members()) {
      if (!member.isMyself()
          && (member.address.isKnown() || !member.profile.hostname().isEmpty())) {
        member.contact.pingWanted |= hasOffset != hadOffset;
        tend(member.contact, member.address, member);
      }
    }
    hadOffset = hasOffset;
  }

  /** Drops a stuck link, redials and pings, each if it is due. */
  void tend(Contact contact, Address address, @Nullable Member expected) {
    long patience = host.nodeTimeoutMillis() / 2;
    if (contact.isStuckFor(patience)) {
      contact.hangUp();
    }
    if (!contact.isOpen()) {
      if (contact.mayDial()) {
        contact.dialled(dial(address, expected));
        ping(contact);
      }
    } else if (contact.pingWanted
        || !contact.wasSent(ownership.myRevision())
        || gossip.hasUrgentNewsFor(contact)
        || contact.isIdleFor(patience)) {
      ping(contact);
    }
  }

  boolean majorityKnowsMyClaim() {
    int voters = 1;
    int informed = 1;
    for (Member member : topology.members()) {
      if (!member.isMyself() && member.primary && !member.owned.isEmpty()) {
        voters++;
        informed += member.contact.hasConfirmed(ownership.myRevision()) ? 1 : 0;
      }
    }
    return informed > voters / 2;
  }

  private Links.BusLink dial(Address address, @Nullable Member member) {
    if (member == null) {
      return links.dial(address.bus(), null, /* byName= */ false);
    }
    String hostname = member.profile.hostname();
    boolean byName =
        !hostname.isEmpty() && (!address.isKnown() || member.contact.isTurnOfHostname());
    return links.dial(
        byName ? new Endpoint(hostname, address.busPort()) : address.bus(), member.id(), byName);
  }

  private void ping(Contact contact) {
    Message.Kind kind = contact.mustMeet ? Message.Kind.MEET : Message.Kind.PING;
    contact.ping(composer.heartbeat(kind, contact), ownership.myRevision());
  }
}
