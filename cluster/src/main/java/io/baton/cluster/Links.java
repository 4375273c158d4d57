package io.baton.cluster;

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
final class Links {
  static final int MAX_UNSENT_BYTES = 4 << 20;
  private static final int MAX_LINKS = 4 * Roster.MAX_MEMBERS;

  private static final long SWEEP_MILLIS = 1000;

  private final Dialer dialer;
  private final Clock clock;
  private final Logger log;
  private final BusSecurity security;
  private final BusAdmission admission;
  private final Topology topology;
  private final Set<BusLink> open = new LinkedHashSet<>();
  private final BusTraffic traffic = new BusTraffic();
  private long nextSweepAt = Long.MIN_VALUE;

  Links(
      Topology topology,
      Dialer dialer,
      Clock clock,
      Logger log,
      BusSecurity security,
      BusAdmission.Receiver receiver) {
    this.topology = topology;
    this.dialer = dialer;
    this.clock = clock;
    this.log = log;
    this.security = security;
    this.admission = new BusAdmission(topology, security, receiver, clock, log);
  }

  BusTraffic traffic() {
    return traffic;
  }

  BusLink dial(Endpoint endpoint, @Nullable NodeId expected) {
    BusLink link = new BusLink(true, listener -> dialer.dial(endpoint, listener));
    link.expected = expected;
    open.add(link);
    admission.dialled(link);
    return link;
  }

  BusLink accept(Link accepted) {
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

  void reviewAdmissions(long nodeTimeoutMillis) {
    admission.tick(open, nodeTimeoutMillis);
  }

  /** Closes accepted links whose other end has vanished without a word. */
  void closeSilent(long limitMillis) {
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

  /** The links with members. */
  List<LinkReport> report() {
    List<LinkReport> reports = new ArrayList<>();
    for (BusLink each : open) {
      Member peer = each.peer();
      if (peer != null) {
        reports.add(
            new LinkReport(
                peer.id(), each.dialled, each.createdWallMillis, each.outbox.unsentBytes()));
      }
    }
    return reports;
  }

  void closeAll() {
    List.copyOf(open).forEach(BusLink::close);
  }

  /** A link that carries messages. Whatever goes wrong on it closes it, and nothing else. */
  final class BusLink implements Link.Listener {
    private final PacketReader reader = new PacketReader(traffic.received(), () -> peer() != null);
    private final boolean dialled;
    private final Link link;
    private final Outbox outbox;
    private final Repeats repeats = new Repeats();
    private final long createdWallMillis = clock.wallMillis();
    private long heardAt = clock.millis();
    private boolean closed;

    /** The member that this link was dialled to reach. Null during a handshake. */
    @Nullable NodeId expected;

    /** It was dialled by the member's hostname, which need not lead to that node alone. */
    boolean byName;

    /** It has carried a full header since the other end came to know this node. */
    boolean recognised;

    /** The buckets whose messages the other end wants, or null for all. */
    @Nullable BitSet wanted;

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

    boolean isDialled() {
      return dialled;
    }

    boolean isOpen() {
      return !closed;
    }

    /** The member at the other end, if that is known. */
    @Nullable Member peer() {
      NodeId id = dialled ? expected : sender;
      return id == null ? null : topology.member(id);
    }

    Endpoint remote() {
      return link.remote();
    }

    String localIp() {
      return link.local().host();
    }

    /** The sender's address: the one it announces, or else the one this link leads to. */
    Address addressOf(Message.Header header) {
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

    void send(Packet message) {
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
        traffic.overflowedLinks++;
        abandon("more than " + MAX_UNSENT_BYTES + " bytes wait to be sent");
        return;
      }
      countSent(packet);
      if (ahead) {
        outbox.sendAhead(packet);
      } else {
        outbox.send(packet);
      }
    }

    /** Queues a published message behind everything else, or drops it if too many wait. */
    void enqueue(byte[] packet) {
      if (outbox.enqueue(packet)) {
        countSent(packet);
        return;
      }
      traffic.droppedPublications++;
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

    private void countSent(byte[] packet) {
      traffic.sent().count(ByteBuffer.wrap(packet).getShort(Wire.TYPE_AT), packet.length);
    }

    void close() {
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
