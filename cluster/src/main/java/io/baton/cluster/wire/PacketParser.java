package io.baton.cluster.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Signal;
import io.baton.protocol.SlotSet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Turns one whole packet into a message. */
final class PacketParser {
  private final ByteBuffer packet;

  private PacketParser(ByteBuffer packet) {
    this.packet = packet;
  }

  static boolean understands(short type) {
    return type == Wire.PING
        || type == Wire.PONG
        || type == Wire.MEET
        || type == Wire.FAIL
        || type == Wire.UPDATE
        || type == Wire.VOTE_REQUEST
        || type == Wire.VOTE
        || type == Wire.FAILOVER_START;
  }

  /** Reads a packet of a type that is {@linkplain #understands understood}. */
  static Message parse(ByteBuffer packet) throws MalformedPacketException {
    try {
      return new PacketParser(packet).message();
    } catch (IllegalArgumentException badField) {
      throw new MalformedPacketException(String.valueOf(badField.getMessage()));
    }
  }

  private Message message() throws MalformedPacketException {
    Message.Header header = header(take(Wire.HEADER_BYTES));
    Message message =
        switch (packet.getShort(Wire.TYPE_AT)) {
          case Wire.FAIL -> new Message.Fail(header, id(take(NodeId.LENGTH)));
          case Wire.PING -> heartbeat(Message.Kind.PING, header);
          case Wire.PONG -> heartbeat(Message.Kind.PONG, header);
          case Wire.MEET -> heartbeat(Message.Kind.MEET, header);
          case Wire.VOTE_REQUEST -> new Message.Notice(Message.Topic.VOTE_REQUEST, header);
          case Wire.VOTE -> new Message.Notice(Message.Topic.VOTE, header);
          case Wire.FAILOVER_START -> new Message.Notice(Message.Topic.FAILOVER_START, header);
          default -> update(header);
        };
    if (packet.hasRemaining()) {
      throw new MalformedPacketException("the packet is longer than its contents");
    }
    return message;
  }

  private static Message.Header header(ByteBuffer header) {
    long currentEpoch = header.getLong(Wire.CURRENT_EPOCH_AT);
    if (currentEpoch < 0) {
      throw new IllegalArgumentException("not an epoch: " + currentEpoch);
    }
    return new Message.Header(
        id(header.position(Wire.SENDER_AT)),
        new Address(
            text(header.position(Wire.IP_AT), Wire.IP_BYTES),
            header.getChar(Wire.PORT_AT),
            header.getChar(Wire.BUS_PORT_AT)),
        header.get(Wire.PRIMARY_AT) == 0 ? null : id(header.position(Wire.PRIMARY_AT)),
        currentEpoch,
        new Claim(header.getLong(Wire.EPOCH_AT), slots(header.position(Wire.SLOTS_AT))),
        header.getLong(Wire.OFFSET_AT),
        (header.getChar(Wire.FLAGS_AT) & Wire.BATON) != 0,
        header.get(Wire.STATE_AT) == 0,
        Signal.decode(header.getChar(Wire.MESSAGE_FLAGS_AT)));
  }

  private Message.Heartbeat heartbeat(Message.Kind kind, Message.Header header)
      throws MalformedPacketException {
    List<Message.GossipEntry> gossip = new ArrayList<>();
    for (int left = packet.getChar(Wire.GOSSIP_COUNT_AT); left > 0; left--) {
      gossip.add(gossipEntry(take(Wire.GOSSIP_ENTRY_BYTES)));
    }
    boolean extended = (packet.get(Wire.MESSAGE_FLAGS_AT) & Wire.HAS_EXTENSIONS) != 0;
    Extensions extensions =
        Extensions.read(
            packet,
            extended ? packet.getChar(Wire.EXTENSION_COUNT_AT) : 0,
            (packet.getChar(Wire.FLAGS_AT) & Wire.TAKES_LIGHT_HEADERS) != 0);
    return new Message.Heartbeat(
        kind,
        header,
        gossip,
        extensions.shardId(),
        extensions.bans(),
        extensions.profile(),
        extensions.capabilities());
  }

  private static Message.GossipEntry gossipEntry(ByteBuffer entry) {
    NodeId id = id(entry);
    long pingSent = Integer.toUnsignedLong(entry.getInt());
    long pongReceived = Integer.toUnsignedLong(entry.getInt());
    Address address = new Address(text(entry, Wire.IP_BYTES), entry.getChar(), entry.getChar());
    int flags = entry.getChar();
    boolean failing = (flags & (Wire.SUSPECTED | Wire.FAILED)) != 0;
    boolean authenticated =
        (entry.getChar(Wire.GOSSIP_ENTRY_BYTES - Short.BYTES) & Wire.AUTHENTICATED) != 0;
    return new Message.GossipEntry(
        id, address, (flags & Wire.REPLICA) == 0, failing, authenticated, pingSent, pongReceived);
  }

  private Message.Update update(Message.Header header) throws MalformedPacketException {
    long epoch = take(Long.BYTES).getLong();
    NodeId subject = id(take(NodeId.LENGTH));
    return new Message.Update(header, subject, new Claim(epoch, slots(take(SlotSet.BITMAP_BYTES))));
  }

  private ByteBuffer take(int length) throws MalformedPacketException {
    return take(packet, length);
  }

  static ByteBuffer take(ByteBuffer from, int length) throws MalformedPacketException {
    if (length < 0 || length > from.remaining()) {
      throw new MalformedPacketException("the packet is shorter than its contents");
    }
    ByteBuffer part = from.slice(from.position(), length);
    from.position(from.position() + length);
    return part;
  }

  private static SlotSet slots(ByteBuffer from) {
    byte[] bitmap = new byte[SlotSet.BITMAP_BYTES];
    from.get(bitmap);
    return SlotSet.fromBitmap(bitmap, 0);
  }

  static NodeId id(ByteBuffer from) {
    return new NodeId(text(from, NodeId.LENGTH));
  }

  static String text(ByteBuffer from, int width) {
    byte[] field = new byte[width];
    from.get(field);
    int length = 0;
    while (length < width && field[length] != 0) {
      length++;
    }
    return new String(field, 0, length, US_ASCII);
  }
}
