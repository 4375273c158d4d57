package io.baton.cluster.link;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.BusTraffic;
import io.baton.cluster.wire.MalformedPacketException;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
import io.baton.cluster.wire.PacketReader;
import io.baton.cluster.wire.PacketWriter;
import io.baton.cluster.wire.Repeats;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The open links of the bus. A node dials every other, so each pair has two. */
public final class Links {
  public static final int MAX_UNSENT_BYTES = 4 << 20;
  private static final int MAX_LINKS = 4 * Peers.MAX_MEMBERS;

  private static final long SWEEP_MILLIS = 1000;

  /** Takes the packets that {@link BusAdmission} lets through. */
  public interface Receiver {
    void received(BusLink link, Packet packet);

    /** Another node than the one that was dialled has answered. */
    void reachedInstead(BusLink link, NodeId other);
  }

  private final Dialer dialer;
  private final Clock clock;
  private final Logger log;
  private final BusSecurity security;
  private final BusAdmission admission;
  private final Peers peers;
  private final Set<BusLink> open = new LinkedHashSet<>();
  private final BusTraffic traffic = new BusTraffic();
  private long nextSweepAt = Long.MIN_VALUE;

  public Links(
      Peers peers,
      Dialer dialer,
      Clock clock,
      Logger log,
      BusSecurity security,
      Receiver receiver) {
    this.peers = peers;
    this.dialer = dialer;
    this.clock = clock;
    this.log = log;
    this.security = security;
    this.admission = new BusAdmission(peers, security, receiver, clock, log);
  }

  public BusTraffic traffic() {
    return traffic;
  }

  /**
   * Opens a link.
   *
   * @param expected the member to reach, or null for a handshake
   * @param byName whether the endpoint is that member's hostname
   */
  public BusLink dial(Endpoint endpoint, @Nullable NodeId expected, boolean byName) {
    BusLink link = new BusLink(true, listener -> dialer.dial(endpoint, listener));
    link.expected = expected;
    link.byName = byName;
    open.add(link);
    admission.dialled(link);
    return link;
  }

  public BusLink accept(Link accepted) {
    BusLink link = new BusLink(false, _ -> accepted);
    open.add(link);
    if (open.size() > MAX_LINKS) {
      link.abandon("there are already " + MAX_LINKS + " links");
    } else if (!Address.fits(accepted.remote().host()) || !Address.fits(accepted.local().host())) {
      link.abandon("the bus cannot carry its addresses");
    } else {
      admission.accepted(link);
    }
    return link;
  }

  public void reviewAdmissions(long nodeTimeoutMillis) {
    admission.tick(open, nodeTimeoutMillis);
  }

  /** Closes accepted links whose other end has vanished without a word. */
  public void closeSilent(long limitMillis) {
    if (clock.millis() < nextSweepAt) {
      return;
    }
    nextSweepAt = clock.millis() + SWEEP_MILLIS;
    long since = clock.millis() - limitMillis;
    open.stream()
        .filter(link -> !link.dialled && link.heardAt < since)
        .toList()
        .forEach(BusLink::close);
  }

  /** Of these members, how many could be heard without having proved cluster-bus-secret. */
  public int countWithoutSecret(Set<NodeId> members) {
    return security.hasSecret()
        ? (int)
            open.stream()
                .filter(link -> !link.provesSecret)
                .map(BusLink::peer)
                .filter(peer -> peer != null && members.contains(peer))
                .distinct()
                .count()
        : members.size();
  }

  /** The links with members. */
  public List<LinkReport> report() {
    List<LinkReport> reports = new ArrayList<>();
    for (BusLink each : open) {
      NodeId peer = each.peer();
      if (peer != null) {
        reports.add(
            new LinkReport(peer, each.dialled, each.createdWallMillis, each.outbox.unsentBytes()));
      }
    }
    return reports;
  }

  public void closeAll() {
    List.copyOf(open).forEach(BusLink::close);
  }

  /** A link that carries messages. Whatever goes wrong on it closes it, and nothing else. */
  public final class BusLink implements Link.Listener {
    private final PacketReader reader = new PacketReader(traffic.received(), () -> peer() != null);
    private final boolean dialled;
    private final Link link;
    private final Outbox outbox;
    private final Repeats repeats = new Repeats();
    private final long createdWallMillis = clock.wallMillis();
    private long heardAt = clock.millis();
    private boolean closed;

    @Nullable NodeId expected;

    private boolean byName;
    private boolean recognised;
    private @Nullable BitSet wanted;

    private boolean dropping;

    /** Who the last message that was admitted on it said that it was from. */
    @Nullable NodeId sender;

    /** That message came from a Baton node. */
    boolean baton;

    final Authentication authentication = new Authentication(this, security);

    /** The link beneath lets nothing through before cluster-bus-secret is proved. */
    final boolean provesSecret;

    private BusLink(boolean dialled, Function<Link.Listener, Link> opener) {
      this.dialled = dialled;
      this.link = opener.apply(this);
      this.outbox = new Outbox(link);
      this.provesSecret = security.provesSecret(link);
    }

    public boolean isDialled() {
      return dialled;
    }

    public boolean isOpen() {
      return !closed;
    }

    /** The member at the other end, if that is known. */
    public @Nullable NodeId peer() {
      NodeId id = dialled ? expected : sender;
      return id != null && peers.isMember(id) ? id : null;
    }

    /** The member that this link was dialled to reach. Null during a handshake. */
    public @Nullable NodeId expected() {
      return expected;
    }

    /** Ends a handshake: the link now belongs to this member. */
    public void expect(NodeId member) {
      expected = member;
    }

    /** Whether it was dialled by the member's hostname, which may lead to other nodes too. */
    public boolean isByName() {
      return byName;
    }

    /** Whether the other end has proved a password on this link. */
    public boolean isProved() {
      return authentication.isProved();
    }

    /** Whether it has carried a full header since the other end came to know this node. */
    public boolean isRecognised() {
      return recognised;
    }

    public void setRecognised(boolean recognised) {
      this.recognised = recognised;
    }

    /** The buckets whose messages the other end wants, or null for all. */
    public @Nullable BitSet wanted() {
      return wanted;
    }

    public void changeWanted(Packet.Interest change) {
      BitSet buckets = wanted == null ? new BitSet() : wanted;
      change.added().forEach(buckets::set);
      change.removed().forEach(buckets::clear);
      wanted = buckets;
    }

    Endpoint remote() {
      return link.remote();
    }

    public String localIp() {
      return link.local().host();
    }

    /** The sender's address: the one it announces, or else the one this link leads to. */
    public Address addressOf(Message.Header header) {
      Address announced = header.address();
      return announced.isKnown() ? announced : announced.withIp(link.remote().host());
    }

    void holdOutput() {
      outbox.hold();
    }

    void releaseOutput() {
      outbox.release();
    }

    /** Sends a packet even while the output is held. */
    void sendAhead(Packet message) {
      send(message, /* ahead= */ true);
    }

    public void send(Packet message) {
      send(message, /* ahead= */ false);
    }

    private void send(Packet message, boolean ahead) {
      if (closed) {
        return;
      }
      byte[] packet =
          PacketWriter.write(
              message instanceof Message.Heartbeat heartbeat
                  ? repeats.shorten(heartbeat)
                  : message);
      if (outbox.urgentBytes() + packet.length > MAX_UNSENT_BYTES) {
        traffic.countOverflowedLink();
        abandon("more than " + MAX_UNSENT_BYTES + " bytes wait to be sent");
        return;
      }
      traffic.countSent(packet);
      if (ahead) {
        outbox.sendAhead(packet);
      } else {
        outbox.send(packet);
      }
    }

    /** Queues a published message behind everything else, or drops it if too many wait. */
    public void enqueue(byte[] packet, long limitBytes) {
      if (outbox.enqueue(packet, limitBytes)) {
        traffic.countSent(packet);
        return;
      }
      traffic.countDroppedPublication();
      if (!dropping) {
        dropping = true;
        log.warn(
            "Dropping published messages for {}: {} bytes of them wait to be sent",
            link.remote(),
            outbox.unsentBytes());
      }
    }

    @Override
    public void drained() {
      outbox.pump();
      dropping &= outbox.unsentBytes() > 0;
    }

    public void close() {
      if (!closed) {
        link.close();
        closed("closed by this node");
      }
    }

    private void abandon(String reason) {
      log.warn("Closing the bus link with {}: {}", link.remote(), reason);
      close();
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      heardAt = clock.millis();
      admission.arriving(this, length);
      ByteBuffer input = ByteBuffer.wrap(bytes, offset, length);
      try {
        Packet packet;
        while (!closed && (packet = reader.next(input)) != null) {
          admission.receive(this, repeats.restore(packet));
        }
      } catch (MalformedPacketException malformed) {
        abandon(String.valueOf(malformed.getMessage()));
      }
    }

    @Override
    public void closed(String reason) {
      closed = true;
      outbox.clear();
      open.remove(this);
      admission.closed(this);
      if (expected != null) {
        log.debug("The bus link to {} ended: {}", expected, reason);
      }
    }
  }
}
