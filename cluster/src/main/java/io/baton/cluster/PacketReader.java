package io.baton.cluster;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the messages in a link's bytes. Packets of other types pass by without being stored. */
final class PacketReader {
  /** Holds gossip about the largest cluster, and as many forgotten nodes. */
  static final int MAX_PACKET_BYTES = 1 << 20;

  /** A Valkey node may publish a channel name and a message of 512 MB each. */
  static final int MAX_SKIPPED_BYTES = (1 << 30) + MAX_PACKET_BYTES;

  private byte[] packet = new byte[Wire.PREFIX_BYTES];
  private int filled;

  /** The length of the packet being stored, or 0 until its prefix is complete. */
  private int length;

  private int toSkip;

  /** Consumes input up to the end of the next message. Returns null when the input runs out. */
  @Nullable Message next(ByteBuffer input) throws MalformedPacketException {
    while (input.hasRemaining()) {
      if (toSkip > 0) {
        int skipped = Math.min(toSkip, input.remaining());
        input.position(input.position() + skipped);
        toSkip -= skipped;
      } else if (length == 0) {
        if (fill(input, Wire.PREFIX_BYTES)) {
          readPrefix();
        }
      } else if (fill(input, length)) {
        Message message = PacketParser.parse(packet, length);
        filled = 0;
        length = 0;
        return message;
      }
    }
    return null;
  }

  private boolean fill(ByteBuffer input, int goal) {
    int count = Math.min(goal - filled, input.remaining());
    if (filled + count > packet.length) {
      packet = Arrays.copyOf(packet, Math.clamp(2L * packet.length, filled + count, goal));
    }
    input.get(packet, filled, count);
    filled += count;
    return filled == goal;
  }

  private void readPrefix() throws MalformedPacketException {
    ByteBuffer prefix = ByteBuffer.wrap(packet);
    if (prefix.getInt(0) != Wire.SIGNATURE) {
      throw new MalformedPacketException("it does not speak the cluster bus protocol");
    }
    boolean wanted =
        prefix.getShort(Wire.VERSION_AT) == Wire.VERSION
            && PacketParser.understands(prefix.getShort(Wire.TYPE_AT));
    int declared = prefix.getInt(Wire.LENGTH_AT);
    int least = wanted ? Wire.HEADER_BYTES : Wire.PREFIX_BYTES;
    int most = wanted ? MAX_PACKET_BYTES : MAX_SKIPPED_BYTES;
    if (declared < least || declared > most) {
      throw new MalformedPacketException(
          "a packet of %s bytes, where %s to %s are allowed"
              .formatted(Integer.toUnsignedString(declared), least, most));
    }
    if (wanted) {
      length = declared;
    } else {
      toSkip = declared - Wire.PREFIX_BYTES;
      filled = 0;
    }
  }
}
