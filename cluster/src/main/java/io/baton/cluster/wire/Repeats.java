package io.baton.cluster.wire;

import io.baton.cluster.wire.Message.Heartbeat;
import org.jspecify.annotations.Nullable;

/**
 * Shortens the heartbeats on one link that say nothing new, and restores those that the other end
 * shortened. Both ends see the same packets in the same order, so they remember the same heartbeat.
 */
public final class Repeats {
  private @Nullable Heartbeat sent;
  private @Nullable Heartbeat received;

  public Packet shorten(Heartbeat heartbeat) {
    Packet.Repeat repeat =
        new Packet.Repeat(heartbeat.kind(), heartbeat.header().replicationOffset());
    if (sent != null && apply(repeat, sent).equals(heartbeat)) {
      return repeat;
    }
    sent = heartbeat.capabilities().repeatable() ? heartbeat : null;
    return heartbeat;
  }

  public Packet restore(Packet packet) throws MalformedPacketException {
    if (packet instanceof Packet.Repeat repeat) {
      if (received == null) {
        throw new MalformedPacketException("it repeats a heartbeat that it never sent");
      }
      return apply(repeat, received);
    }
    if (packet instanceof Heartbeat heartbeat) {
      received = heartbeat.capabilities().repeatable() ? heartbeat : null;
    }
    return packet;
  }

  private static Heartbeat apply(Packet.Repeat repeat, Heartbeat earlier) {
    return new Heartbeat(
        repeat.kind(),
        earlier.header().withOffset(repeat.replicationOffset()),
        earlier.gossip(),
        earlier.shardId(),
        earlier.bans(),
        earlier.profile(),
        earlier.capabilities());
  }
}
