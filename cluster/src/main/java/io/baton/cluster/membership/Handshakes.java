package io.baton.cluster.membership;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.link.Peers;
import io.baton.cluster.model.Address;
import io.baton.cluster.wire.Message;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Nodes known only by address. One becomes a member when it answers there, with its ID. */
final class Handshakes {
  private static final long MIN_TIMEOUT_MILLIS = 1000;

  private record Handshake(Address address, Contact contact, long startedAt) {}

  private final Topology topology;
  private final Roster roster;
  private final Pinger pinger;
  private final Clock clock;
  private final Logger log;
  private final Map<Endpoint, Handshake> pending = new LinkedHashMap<>();

  Handshakes(Topology topology, Roster roster, Pinger pinger, Clock clock, Logger log) {
    this.topology = topology;
    this.roster = roster;
    this.pinger = pinger;
    this.clock = clock;
    this.log = log;
  }

  /**
   * Returns false if too many are under way.
   *
   * @param initiator whether this node asks to meet, rather than returns the other's call
   */
  boolean begin(Address address, boolean initiator) {
    if (pending.size() >= Peers.MAX_MEMBERS) {
      return false;
    }
    Handshake handshake =
        pending.computeIfAbsent(
            address.bus(), _ -> new Handshake(address, new Contact(clock), clock.millis()));
    handshake.contact().mustMeet |= initiator;
    return true;
  }

  void abandonAll() {
    pending.values().forEach(handshake -> handshake.contact().hangUp());
    pending.clear();
  }

  void tend(long nodeTimeoutMillis) {
    long cutOff = clock.millis() - Math.max(nodeTimeoutMillis, MIN_TIMEOUT_MILLIS);
    for (var handshakes = pending.values().iterator(); handshakes.hasNext(); ) {
      Handshake handshake = handshakes.next();
      if (handshake.startedAt() < cutOff) {
        log.warn(
            "Could not meet {}: its bus port did not answer, or did not admit this node",
            handshake.address());
        handshake.contact().hangUp();
        handshakes.remove();
      } else {
        pinger.tend(handshake.contact(), handshake.address(), null);
      }
    }
  }

  /** Ends the handshake that was answered on a link. Returns the member, if it is a new one. */
  @Nullable Member complete(BusLink link, Message.Header answer) {
    Handshake handshake =
        pending.values().stream().filter(each -> each.contact().uses(link)).findAny().orElseThrow();
    pending.remove(handshake.address().bus());
    Contact contact = handshake.contact();
    Address address =
        answer.address().isKnown()
            ? answer.address()
            : answer.address().withIp(handshake.address().ip());
    Member known = topology.member(answer.sender());
    Member newcomer = known == null ? roster.admit(answer.sender(), address, contact) : null;
    if (newcomer == null) {
      link.close();
      if (known != null && !known.isMyself()) {
        known.contact.mustMeet |= contact.mustMeet;
        known.contact.toldUpTo = -1;
        roster.relocate(known, address);
      }
      return null;
    }
    link.expect(newcomer.id());
    contact.introduced = true;
    contact.knowsMe = !contact.mustMeet;
    contact.toldUpTo = -1;
    roster.pingEveryone();
    return newcomer;
  }
}
