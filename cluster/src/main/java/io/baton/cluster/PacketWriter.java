package io.baton.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.SlotSet;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Turns messages into packets. */
final class PacketWriter {
  private static final int UPDATE_BYTES = Long.BYTES + NodeId.LENGTH + SlotSet.BITMAP_BYTES;

  private PacketWriter() {}

  static byte[] write(Packet packet) {
    return switch (packet) {
      case Packet.Repeat repeat -> LightPackets.write(repeat);
      case Packet.Publication publication -> LightPackets.write(publication);
      case Packet.Interest interest -> LightPackets.write(interest);
      case Packet.Confirmation confirmation -> LightPackets.write(confirmation);
      case Packet.Challenge challenge -> LightPackets.write(challenge);
      case Packet.Proof proof -> LightPackets.write(proof);
      case Message.Fail fail -> fail(fail);
      case Message.Heartbeat heartbeat -> heartbeat(heartbeat);
      case Message.Update update -> update(update);
      case Message.Notice notice -> notice(notice);
    };
  }

  /** For a node that does not take light headers. */
  static byte[] write(Message.Header header, Packet.Publication publication) {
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
    int bodyBytes = heartbeat.gossip().size() * Wire.RUMOUR_BYTES + extensions.size();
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
    for (Message.Rumour rumour : heartbeat.gossip()) {
      rumour(packet, rumour);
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

  private static void rumour(ByteBuffer packet, Message.Rumour rumour) {
    packet.put(bytes(rumour.id()));
    packet.putInt((int) rumour.pingSent()).putInt((int) rumour.pongReceived());
    packet.put(packet.position(), rumour.address().ip().getBytes(US_ASCII));
    packet.position(packet.position() + Wire.IP_BYTES);
    packet.putShort((short) rumour.address().port()).putShort((short) rumour.address().busPort());
    int flags =
        role(rumour.primary())
            | (rumour.failing() ? Wire.SUSPECTED : 0)
            | (rumour.address().isKnown() ? 0 : Wire.NO_ADDRESS);
    packet.putShort((short) flags);
    packet.putShort((short) 0); // The other client port.
    packet.putShort((short) (rumour.authenticated() ? Wire.AUTHENTICATED : 0));
  }

  private static int role(boolean primary) {
    return primary ? Wire.PRIMARY : Wire.REPLICA;
  }

  static byte[] bytes(NodeId id) {
    return id.hex().getBytes(US_ASCII);
  }
}
