package io.baton.cluster.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finds the packets in a link's bytes. Those of other types pass by without being stored. */
public final class PacketReader {
  /** Holds gossip about the largest cluster, and as many forgotten nodes. */
  public static final int MAX_PACKET_BYTES = 1 << 20;

  /** A client may publish a channel name and a message of 512 MB each. */
  static final int MAX_PUBLISHED_BYTES = (1 << 30) + MAX_PACKET_BYTES;

  private final BusTraffic.Flow traffic;
  private final BooleanSupplier mayPublish;
  private final byte[] prefix = new byte[Wire.PREFIX_BYTES];

  /** Grows as bytes arrive, not as they are promised, and is let go after each packet. */
  private byte[] packet = prefix;

  private int filled;

  /** The length of the packet being stored, or 0 until its prefix is complete. */
  private int length;

  private int toSkip;

  /** Only a sender that may publish can make it store more than {@link #MAX_PACKET_BYTES}. */
  public PacketReader(BusTraffic.Flow traffic, BooleanSupplier mayPublish) {
    this.mayPublish = mayPublish;
    this.traffic = traffic;
  }

  /** Consumes input up to the end of the next packet. Returns null when the input runs out. */
  public @Nullable Packet next(ByteBuffer input) throws MalformedPacketException {
    // A packet that lies whole in the input is read where it is.
    boolean prefixInInput = filled == 0;
    while (input.hasRemaining()) {
      if (toSkip > 0) {
        int skipped = Math.min(toSkip, input.remaining());
        input.position(input.position() + skipped);
        toSkip -= skipped;
      } else if (length == 0) {
        if (fill(input, Wire.PREFIX_BYTES)) {
          readPrefix();
        }
      } else if (filled == Wire.PREFIX_BYTES
          && input.remaining() >= length - filled
          && prefixInInput) {
        int start = input.position() - filled;
        input.position(start + length);
        return finish(input.slice(start, length));
      } else if (fill(input, length)) {
        return finish(ByteBuffer.wrap(packet, 0, length));
      }
    }
    return null;
  }

  private Packet finish(ByteBuffer whole) throws MalformedPacketException {
    short type = whole.getShort(Wire.TYPE_AT);
    traffic.count(type, length);
    packet = prefix;
    filled = 0;
    length = 0;
    return LightPackets.understands(type) ? LightPackets.parse(whole) : PacketParser.parse(whole);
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
    ByteBuffer fields = ByteBuffer.wrap(prefix);
    if (fields.getInt(0) != Wire.SIGNATURE) {
      throw new MalformedPacketException("it does not speak the cluster bus protocol");
    }
    short type = fields.getShort(Wire.TYPE_AT);
    boolean light = (type & Wire.LIGHT) != 0;
    boolean published = LightPackets.isPublication(type);
    boolean wanted =
        fields.getShort(Wire.VERSION_AT) == Wire.VERSION
            && (published
                ? mayPublish.getAsBoolean()
                : LightPackets.understands(type) || PacketParser.understands(type));
    int declared = fields.getInt(Wire.LENGTH_AT);
    int least = !wanted ? Wire.PREFIX_BYTES : light ? Wire.LIGHT_BYTES : Wire.HEADER_BYTES;
    int most = wanted && !published ? MAX_PACKET_BYTES : MAX_PUBLISHED_BYTES;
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
