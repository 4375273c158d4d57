package io.baton.cluster.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The typed fields that end a heartbeat. Each is padded to 8 bytes. */
record Extensions(
    @Nullable NodeId shardId, List<Message.Ban> bans, Profile profile, Capabilities capabilities) {
  private static final int HEADER_BYTES = 8;
  private static final int ALIGNMENT = 8;
  private static final int CAPABILITIES_BYTES = 2 + Long.BYTES;

  private static final short HOSTNAME = 0;
  private static final short NODENAME = 1;
  private static final short FORGOTTEN_NODE = 2;
  private static final short SHARD_ID = 3;
  private static final short CLIENT_IPV4 = 4;
  private static final short CLIENT_IPV6 = 5;
  private static final short CLIENT_PORT = 6;
  private static final short CLIENT_TLS_PORT = 7;

  /** Valkey logs a type that it does not know, so only Baton nodes are sent this one. */
  private static final short CAPABILITIES = 0x4200;

  private static final int COMPACT = 1;
  private static final int REPEATABLE = 1 << 1;

  static Extensions read(ByteBuffer packet, int count, boolean lightHeaders)
      throws MalformedPacketException {
    NodeId shardId = null;
    List<Message.Ban> bans = new ArrayList<>();
    Capabilities capabilities = Capabilities.classic(lightHeaders);
    String hostname = "";
    String nodename = "";
    String ipv4 = "";
    String ipv6 = "";
    int port = 0;
    int tlsPort = 0;
    for (int left = count; left > 0; left--) {
      ByteBuffer head = PacketParser.take(packet, HEADER_BYTES);
      int length = head.getInt();
      if (length % ALIGNMENT != 0) {
        throw new MalformedPacketException("an extension is not padded to 8 bytes");
      }
      ByteBuffer body = PacketParser.take(packet, length - HEADER_BYTES);
      switch (head.getShort()) {
        case HOSTNAME -> hostname = text(body);
        case NODENAME -> nodename = text(body);
        case CLIENT_IPV4 -> ipv4 = text(body);
        case CLIENT_IPV6 -> ipv6 = text(body);
        case CLIENT_PORT -> port = PacketParser.take(body, Short.BYTES).getChar();
        case CLIENT_TLS_PORT -> tlsPort = PacketParser.take(body, Short.BYTES).getChar();
        case SHARD_ID -> shardId = id(body);
        case FORGOTTEN_NODE ->
            bans.add(new Message.Ban(id(body), PacketParser.take(body, Long.BYTES).getLong()));
        case CAPABILITIES ->
            capabilities = capabilities(PacketParser.take(body, CAPABILITIES_BYTES), lightHeaders);
        default -> {} // A later version's.
      }
    }
    Profile profile =
        new Profile(
            hostname, nodename, ipv4, ipv6, port, tlsPort, packet.getChar(Wire.OTHER_PORT_AT));
    return new Extensions(shardId, bans, profile, capabilities);
  }

  /** Appends the extensions, and returns how many they are. */
  int writeTo(ByteArrayOutputStream out) {
    List<ByteBuffer> all = new ArrayList<>();
    addText(all, HOSTNAME, profile.hostname());
    addText(all, NODENAME, profile.nodename());
    addText(all, CLIENT_IPV4, profile.clientIpv4());
    addText(all, CLIENT_IPV6, profile.clientIpv6());
    addPort(all, CLIENT_PORT, profile.clientPort());
    addPort(all, CLIENT_TLS_PORT, profile.clientTlsPort());
    for (Message.Ban ban : bans) {
      ByteBuffer extension = start(FORGOTTEN_NODE, NodeId.LENGTH + Long.BYTES);
      all.add(extension.put(PacketWriter.bytes(ban.id())).putLong(ban.seconds()));
    }
    if (shardId != null) {
      all.add(start(SHARD_ID, NodeId.LENGTH).put(PacketWriter.bytes(shardId)));
    }
    if (capabilities.version() > 0) {
      int flags =
          (capabilities.compact() ? COMPACT : 0) | (capabilities.repeatable() ? REPEATABLE : 0);
      all.add(
          start(CAPABILITIES, CAPABILITIES_BYTES)
              .put((byte) capabilities.version())
              .put((byte) flags)
              .putLong(capabilities.rosterDigest()));
    }
    for (ByteBuffer extension : all) {
      out.write(extension.array(), extension.arrayOffset(), extension.capacity());
    }
    return all.size();
  }

  private static Capabilities capabilities(ByteBuffer body, boolean lightHeaders) {
    int version = Byte.toUnsignedInt(body.get());
    int flags = body.get();
    return version == 0
        ? Capabilities.classic(lightHeaders)
        : new Capabilities(
            lightHeaders,
            version,
            (flags & COMPACT) != 0,
            (flags & REPEATABLE) != 0,
            body.getLong());
  }

  private static NodeId id(ByteBuffer body) throws MalformedPacketException {
    return PacketParser.id(PacketParser.take(body, NodeId.LENGTH));
  }

  private static String text(ByteBuffer body) {
    return PacketParser.text(body, body.remaining());
  }

  private static void addText(List<ByteBuffer> all, short type, String text) {
    if (!text.isEmpty()) {
      all.add(start(type, text.length() + 1).put(text.getBytes(US_ASCII)));
    }
  }

  private static void addPort(List<ByteBuffer> all, short type, int port) {
    if (port != 0) {
      all.add(start(type, Short.BYTES).putShort((short) port));
    }
  }

  private static ByteBuffer start(short type, int bodyBytes) {
    int length = HEADER_BYTES + Math.ceilDiv(bodyBytes, ALIGNMENT) * ALIGNMENT;
    return ByteBuffer.allocate(length).putInt(length).putShort(type).putShort((short) 0);
  }
}
