package io.baton.cluster;

import io.baton.protocol.runtime.Clock;
import io.baton.protocol.runtime.Dialer;
import io.baton.protocol.runtime.Endpoint;
import io.baton.protocol.runtime.Link;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The open links of the bus. A node dials every other, so each pair has two. */
final class Links {
  static final int MAX_UNSENT_BYTES = 4 << 20;
  private static final int MAX_LINKS = 4 * Roster.MAX_MEMBERS;

  private final Dialer dialer;
  private final Clock clock;
  private final Logger log;
  private final BiConsumer<BusLink, Message> receiver;
  private final Set<BusLink> open = new LinkedHashSet<>();
  private final BusTraffic traffic = new BusTraffic();

  Links(Dialer dialer, Clock clock, Logger log, BiConsumer<BusLink, Message> receiver) {
    this.dialer = dialer;
    this.clock = clock;
    this.log = log;
    this.receiver = receiver;
  }

  BusTraffic traffic() {
    return traffic;
  }

  BusLink dial(Endpoint endpoint, @Nullable NodeId expected) {
    BusLink link = new BusLink(true, listener -> dialer.dial(endpoint, listener));
    link.expected = expected;
    open.add(link);
    return link;
  }

  BusLink accept(Link accepted) {
    BusLink link = new BusLink(false, _ -> accepted);
    open.add(link);
    if (open.size() > MAX_LINKS) {
      link.abandon("there are already " + MAX_LINKS + " links");
    } else if (!Address.fits(accepted.remote().host()) || !Address.fits(accepted.local().host())) {
      link.abandon("the bus cannot carry its addresses");
    }
    return link;
  }

  /** Closes accepted links whose other end has vanished without a word. */
  void closeSilent(long limitMillis) {
    long since = clock.millis() - limitMillis;
    open.stream()
        .filter(link -> !link.dialled && link.heardAt < since)
        .toList()
        .forEach(BusLink::close);
  }

  void closeAll() {
    List.copyOf(open).forEach(BusLink::close);
  }

  /** A link that carries messages. Whatever goes wrong on it closes it, and nothing else. */
  final class BusLink implements Link.Listener {
    private final PacketReader reader = new PacketReader();
    private final boolean dialled;
    private final Link link;
    private long heardAt = clock.millis();
    private boolean closed;

    /** The member that this link was dialled to reach. Null during a handshake. */
    @Nullable NodeId expected;

    private BusLink(boolean dialled, Function<Link.Listener, Link> opener) {
      this.dialled = dialled;
      this.link = opener.apply(this);
    }

    boolean isDialled() {
      return dialled;
    }

    boolean isOpen() {
      return !closed;
    }

    String localIp() {
      return link.local().host();
    }

    /** The sender's address: the one it announces, or else the one this link leads to. */
    Address addressOf(Message.Header header) {
      Address announced = header.address();
      return announced.isKnown() ? announced : announced.withIp(link.remote().host());
    }

    void send(Message message) {
      if (closed) {
        return;
      }
      byte[] packet = PacketWriter.write(message);
      if (link.unsentBytes() + packet.length > MAX_UNSENT_BYTES) {
        traffic.overflowedLinks++;
        abandon("more than " + MAX_UNSENT_BYTES + " bytes wait to be sent");
        return;
      }
      traffic.messagesSent++;
      traffic.bytesSent += packet.length;
      link.send(packet);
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
      traffic.bytesReceived += length;
      ByteBuffer input = ByteBuffer.wrap(bytes, offset, length);
      try {
        Message message;
        while (!closed && (message = reader.next(input)) != null) {
          traffic.messagesReceived++;
          receiver.accept(this, message);
        }
      } catch (MalformedPacketException malformed) {
        abandon(String.valueOf(malformed.getMessage()));
      }
    }

    @Override
    public void closed(String reason) {
      closed = true;
      open.remove(this);
      if (expected != null) {
        log.debug("The bus link to {} ended: {}", expected, reason);
      }
    }
  }
}
