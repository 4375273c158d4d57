package io.baton.cluster.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Signal;
import io.baton.protocol.SlotSet;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Turns messages into packets. */
public final class PacketWriter {
  private static final int UPDATE_BYTES = Long.BYTES + NodeId.LENGTH + SlotSet.BITMAP_BYTES;

  /** The extensions that every heartbeat has: the shard's ID, and Baton's capabilities. */
  private static final int USUAL_EXTENSION_BYTES = 48 + 24;

  private PacketWriter() {}

  /** The size of a heartbeat from a node that announces no names. */
  public static int typicalHeartbeatBytes(boolean compact, int entries) {
    return compact
        ? Wire.LIGHT_BYTES
        : Wire.HEADER_BYTES + entries * Wire.GOSSIP_ENTRY_BYTES + USUAL_EXTENSION_BYTES;
  }

  public static byte[] write(Packet packet) {
    return switch (packet) {
      case Packet.Repeat repeat -> LightPackets.write(repeat);
      case Packet.Publication publication -> LightPackets.write(publication);
      case Packet.Interest interest -> LightPackets.write(interest);
      case Packet.Confirmation confirmation -> LightPackets.write(confirmation);
      case Packet.Challenge challenge -> LightPackets.write(challenge);
      case Packet.Proof proof -> LightPackets.write(proof);
      case Packet.Register register -> LightPackets.write(register);
      case Message.Fail fail -> fail(fail);
      case Message.Heartbeat heartbeat -> heartbeat(heartbeat);
      case Message.Update update -> update(update);
      case Message.Notice notice -> notice(notice);
    };
  }

  /** For a node that does not take light headers. */
  public static byte[] write(Message.Header header, Packet.Publication publication) {
    ByteBuffer packet =
        ByteBuffer.allocate(Wire.HEADER_BYTES + LightPackets.bodyBytes(publication));
    header(packet, LightPackets.type(publication), header);
    LightPackets.putBody(packet, publication);
    return packet.array();
  }

  private static byte[] notice(Message.Notice notice) {
    short type =
        switch (notice.topic()) {
          case VOTE_REQUEST -> Wire.VOTE_REQUEST;
          case VOTE -> Wire.VOTE;
          case FAILOVER_START -> Wire.FAILOVER_START;
        };
    ByteBuffer packet = ByteBuffer.allocate(Wire.HEADER_BYTES);
    header(packet, type, notice.header());
    return packet.array();
  }

  private static byte[] fail(Message.Fail fail) {
    ByteBuffer packet = ByteBuffer.allocate(Wire.HEADER_BYTES + NodeId.LENGTH);
    header(packet, Wire.FAIL, fail.header());
    return packet.put(bytes(fail.subject())).array();
  }

  private static byte[] heartbeat(Message.Heartbeat heartbeat) {
    ByteArrayOutputStream extensions = new ByteArrayOutputStream();
    int count =
        new Extensions(
                heartbeat.shardId(),
                heartbeat.bans(),
                heartbeat.profile(),
                heartbeat.capabilities())
            .writeTo(extensions);
    int bodyBytes = heartbeat.gossip().size() * Wire.GOSSIP_ENTRY_BYTES + extensions.size();
    ByteBuffer packet = ByteBuffer.allocate(Wire.HEADER_BYTES + bodyBytes);
    header(packet, type(heartbeat.kind()), heartbeat.header());
    packet.putShort(Wire.GOSSIP_COUNT_AT, (short) heartbeat.gossip().size());
    packet.putShort(Wire.EXTENSION_COUNT_AT, (short) count);
    packet.putShort(Wire.OTHER_PORT_AT, (short) heartbeat.profile().otherPort());
    packet.put(
        Wire.MESSAGE_FLAGS_AT, (byte) (packet.get(Wire.MESSAGE_FLAGS_AT) | Wire.HAS_EXTENSIONS));
    if (heartbeat.capabilities().lightHeaders()) {
      packet.putShort(
          Wire.FLAGS_AT, (short) (packet.getShort(Wire.FLAGS_AT) | Wire.TAKES_LIGHT_HEADERS));
    }
    for (Message.GossipEntry entry : heartbeat.gossip()) {
      gossipEntry(packet, entry);
    }
    return packet.put(extensions.toByteArray()).array();
  }

  static short type(Message.Kind kind) {
    return switch (kind) {
      case PING -> Wire.PING;
      case PONG -> Wire.PONG;
      case MEET -> Wire.MEET;
    };
  }

  private static byte[] update(Message.Update update) {
    ByteBuffer packet = ByteBuffer.allocate(Wire.HEADER_BYTES + UPDATE_BYTES);
    header(packet, Wire.UPDATE, update.header());
    return packet
        .putLong(update.claim().epoch())
        .put(bytes(update.subject()))
        .put(update.claim().slots().toBitmap())
        .array();
  }

  private static void header(ByteBuffer packet, short type, Message.Header header) {
    int flags = Wire.MYSELF | role(header.primaryId() == null) | (header.baton() ? Wire.BATON : 0);
    if (header.primaryId() != null) {
      packet.put(Wire.PRIMARY_AT, bytes(header.primaryId()));
    }
    packet
        .putInt(Wire.SIGNATURE)
        .putInt(Wire.LENGTH_AT, packet.capacity())
        .putShort(Wire.VERSION_AT, Wire.VERSION)
        .putShort(Wire.PORT_AT, (short) header.address().port())
        .putShort(Wire.TYPE_AT, type)
        .putLong(Wire.CURRENT_EPOCH_AT, header.currentEpoch())
        .putLong(Wire.EPOCH_AT, header.claim().epoch())
        .putLong(Wire.OFFSET_AT, header.replicationOffset())
        .put(Wire.SENDER_AT, bytes(header.sender()))
        .put(Wire.SLOTS_AT, header.claim().slots().toBitmap())
        .put(Wire.IP_AT, header.address().ip().getBytes(US_ASCII))
        .putShort(Wire.BUS_PORT_AT, (short) header.address().busPort())
        .putShort(Wire.FLAGS_AT, (short) flags)
        .put(Wire.STATE_AT, (byte) (header.clusterOk() ? 0 : 1))
        .putShort(Wire.MESSAGE_FLAGS_AT, Signal.encode(header.signals()))
        .position(Wire.HEADER_BYTES);
  }

  private static void gossipEntry(ByteBuffer packet, Message.GossipEntry entry) {
    packet.put(bytes(entry.id()));
    packet.putInt((int) entry.pingSent()).putInt((int) entry.pongReceived());
    packet.put(packet.position(), entry.address().ip().getBytes(US_ASCII));
    packet.position(packet.position() + Wire.IP_BYTES);
    packet.putShort((short) entry.address().port()).putShort((short) entry.address().busPort());
    int flags =
        role(entry.primary())
            | (entry.failing() ? Wire.SUSPECTED : 0)
            | (entry.address().isKnown() ? 0 : Wire.NO_ADDRESS);
    packet.putShort((short) flags);
    packet.putShort((short) 0); // The other client port.
    packet.putShort((short) (entry.authenticated() ? Wire.AUTHENTICATED : 0));
  }

  private static int role(boolean primary) {
    return primary ? Wire.PRIMARY : Wire.REPLICA;
  }

  public static byte[] idOrZeros(@Nullable NodeId id) {
    return id == null ? new byte[NodeId.LENGTH] : bytes(id);
  }

  static byte[] bytes(NodeId id) {
    return id.hex().getBytes(US_ASCII);
  }
}
