package io.baton.cluster.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.RegisterCopy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads and writes the packets whose header is only the prefix, or is of no concern. */
final class LightPackets {
  private static final short REPEATED_PING = (short) (Wire.LIGHT | Wire.OWN | Wire.PING);
  private static final short REPEATED_PONG = (short) (Wire.LIGHT | Wire.OWN | Wire.PONG);
  private static final short REPEATED_MEET = (short) (Wire.LIGHT | Wire.OWN | Wire.MEET);
  private static final short INTEREST = (short) (Wire.LIGHT | Wire.OWN | Wire.INTEREST);
  private static final short CONFIRMATION = (short) (Wire.LIGHT | Wire.OWN | Wire.CONFIRMATION);
  private static final short CHALLENGE = (short) (Wire.LIGHT | Wire.OWN | Wire.CHALLENGE);
  private static final short PROOF = (short) (Wire.LIGHT | Wire.OWN | Wire.PROOF);
  private static final short REGISTER = (short) (Wire.LIGHT | Wire.OWN | Wire.REGISTER);

  private LightPackets() {}

  static boolean understands(short type) {
    return switch (type) {
      case REPEATED_PING,
          REPEATED_PONG,
          REPEATED_MEET,
          INTEREST,
          CONFIRMATION,
          CHALLENGE,
          PROOF,
          REGISTER ->
          true;
      default -> isPublication(type);
    };
  }

  static boolean isPublication(short type) {
    int plain = type & (Wire.LIGHT - 1);
    return plain == Wire.PUBLISH || plain == Wire.PUBLISH_SHARD;
  }

  /** Reads a packet of a type that is {@linkplain #understands understood}. */
  static Packet parse(ByteBuffer packet) throws MalformedPacketException {
    short type = packet.getShort(Wire.TYPE_AT);
    ByteBuffer body =
        packet.position((type & Wire.LIGHT) != 0 ? Wire.PREFIX_BYTES : Wire.HEADER_BYTES);
    Packet parsed =
        switch (type) {
          case REPEATED_PING -> new Packet.Repeat(Message.Kind.PING, number(body));
          case REPEATED_PONG -> new Packet.Repeat(Message.Kind.PONG, number(body));
          case REPEATED_MEET -> new Packet.Repeat(Message.Kind.MEET, number(body));
          case INTEREST -> new Packet.Interest(number(body), buckets(body), buckets(body));
          case CONFIRMATION -> new Packet.Confirmation(number(body));
          case CHALLENGE -> new Packet.Challenge(bytes(body, Packet.Challenge.NONCE_BYTES));
          case PROOF -> proof(body);
          case REGISTER -> register(body);
          default -> publication(body, (type & Wire.TYPE_MASK) == Wire.PUBLISH_SHARD);
        };
    if (body.hasRemaining()) {
      throw new MalformedPacketException("the packet is longer than its contents");
    }
    return parsed;
  }

  static byte[] write(Packet.Repeat repeat) {
    return start(Wire.OWN | PacketWriter.type(repeat.kind()), Long.BYTES)
        .putLong(repeat.replicationOffset())
        .array();
  }

  static byte[] write(Packet.Confirmation confirmation) {
    return start(CONFIRMATION, Long.BYTES).putLong(confirmation.serial()).array();
  }

  static byte[] write(Packet.Challenge challenge) {
    return start(CHALLENGE, Packet.Challenge.NONCE_BYTES).put(challenge.nonce()).array();
  }

  static byte[] write(Packet.Proof proof) {
    ByteBuffer body =
        ByteBuffer.allocate(
            NodeId.LENGTH + proof.signatures().size() * Packet.Proof.SIGNATURE_BYTES);
    body.put(PacketWriter.idOrZeros(proof.acceptor()));
    proof.signatures().forEach(body::put);
    return start(PROOF, body.capacity()).put(body.flip()).array();
  }

  static byte[] write(Packet.Register register) {
    byte[] copy = register.copy().toString().getBytes(US_ASCII);
    ByteBuffer body =
        ByteBuffer.allocate(
            3 * Integer.BYTES + (1 + register.doubted().size()) * NodeId.LENGTH + copy.length);
    body.put(PacketWriter.bytes(register.shard()))
        .putInt(List.of(Packet.Register.Purpose.values()).indexOf(register.purpose()))
        .putInt(register.voters())
        .putInt(register.doubted().size());
    register.doubted().forEach(id -> body.put(PacketWriter.bytes(id)));
    return start(REGISTER, body.capacity()).put(body.put(copy).flip()).array();
  }

  static byte[] write(Packet.Interest interest) {
    int numbers = 2 + interest.added().size() + interest.removed().size();
    ByteBuffer body = ByteBuffer.allocate(Long.BYTES + numbers * Integer.BYTES);
    body.putLong(interest.serial());
    for (List<Integer> buckets : List.of(interest.added(), interest.removed())) {
      body.putInt(buckets.size());
      buckets.forEach(body::putInt);
    }
    return start(INTEREST, body.capacity()).put(body.flip()).array();
  }

  static byte[] write(Packet.Publication publication) {
    ByteBuffer packet = ByteBuffer.allocate(Wire.PREFIX_BYTES + bodyBytes(publication));
    putBody(prefix(packet, type(publication)), publication);
    return packet.array();
  }

  static short type(Packet.Publication publication) {
    return publication.sharded() ? Wire.PUBLISH_SHARD : Wire.PUBLISH;
  }

  static int bodyBytes(Packet.Publication publication) {
    return 2 * Integer.BYTES + publication.channel().length + publication.payload().length;
  }

  /** Completes a packet that has its header. */
  static void putBody(ByteBuffer packet, Packet.Publication publication) {
    packet
        .putInt(publication.channel().length)
        .putInt(publication.payload().length)
        .put(publication.channel())
        .put(publication.payload());
  }

  private static Packet publication(ByteBuffer body, boolean sharded)
      throws MalformedPacketException {
    ByteBuffer lengths = PacketParser.take(body, 2 * Integer.BYTES);
    return new Packet.Publication(
        sharded, bytes(body, lengths.getInt()), bytes(body, lengths.getInt()));
  }

  private static Packet proof(ByteBuffer body) throws MalformedPacketException {
    String id = PacketParser.text(PacketParser.take(body, NodeId.LENGTH), NodeId.LENGTH);
    if (!id.isEmpty() && !NodeId.isValid(id)) {
      throw new MalformedPacketException("a proof names no node ID");
    }
    List<byte[]> signatures = new ArrayList<>();
    while (body.hasRemaining() && signatures.size() < Packet.Proof.MAX_SIGNATURES) {
      signatures.add(bytes(body, Packet.Proof.SIGNATURE_BYTES));
    }
    return new Packet.Proof(id.isEmpty() ? null : new NodeId(id), signatures);
  }

  private static Packet register(ByteBuffer body) throws MalformedPacketException {
    NodeId shard = PacketParser.id(PacketParser.take(body, NodeId.LENGTH));
    ByteBuffer numbers = PacketParser.take(body, 3 * Integer.BYTES);
    int purpose = numbers.getInt();
    int voters = numbers.getInt();
    List<NodeId> doubted = new ArrayList<>();
    for (int left = numbers.getInt(); left > 0; left--) {
      doubted.add(PacketParser.id(PacketParser.take(body, NodeId.LENGTH)));
    }
    Optional<RegisterCopy> copy =
        RegisterCopy.parse(new String(bytes(body, body.remaining()), US_ASCII));
    Packet.Register.Purpose[] purposes = Packet.Register.Purpose.values();
    if (copy.isEmpty() || purpose < 0 || purpose >= purposes.length) {
      throw new MalformedPacketException("an in-sync set is damaged");
    }
    return new Packet.Register(shard, copy.get(), purposes[purpose], voters, doubted);
  }

  private static byte[] bytes(ByteBuffer body, int length) throws MalformedPacketException {
    ByteBuffer field = PacketParser.take(body, length);
    byte[] bytes = new byte[length];
    field.get(bytes);
    return bytes;
  }

  private static List<Integer> buckets(ByteBuffer body) throws MalformedPacketException {
    List<Integer> buckets = new ArrayList<>();
    for (int left = PacketParser.take(body, Integer.BYTES).getInt(); left > 0; left--) {
      int bucket = PacketParser.take(body, Integer.BYTES).getInt();
      if (bucket < 0 || bucket >= Buckets.COUNT) {
        throw new MalformedPacketException("no such bucket of subscriptions: " + bucket);
      }
      buckets.add(bucket);
    }
    return buckets;
  }

  private static long number(ByteBuffer body) throws MalformedPacketException {
    return PacketParser.take(body, Long.BYTES).getLong();
  }

  private static ByteBuffer start(int type, int bodyBytes) {
    return prefix(ByteBuffer.allocate(Wire.PREFIX_BYTES + bodyBytes), type);
  }

  private static ByteBuffer prefix(ByteBuffer packet, int type) {
    return packet
        .putInt(Wire.SIGNATURE)
        .putInt(packet.capacity())
        .putShort(Wire.VERSION)
        .putShort(Wire.TYPE_AT, (short) (Wire.LIGHT | type))
        .position(Wire.PREFIX_BYTES);
  }
}
