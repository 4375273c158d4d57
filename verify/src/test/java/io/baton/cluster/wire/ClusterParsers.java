package io.baton.cluster.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.file.ClusterFileParser;
import io.baton.cluster.model.NodeId;
import java.nio.ByteBuffer;

/** Lets the fuzzer reach this package's parsers. */
public final class ClusterParsers {
  private ClusterParsers() {}

  /** A packet that was understood must be so again after it is written. */
  public static void readPackets(byte[] bytes) {
    var reader = new PacketReader(new BusTraffic().received(), () -> true);
    ByteBuffer input = ByteBuffer.wrap(bytes);
    try {
      while (input.hasRemaining()) {
        Packet packet = reader.next(input);
        if (packet instanceof Message) {
          requireSound(PacketWriter.write(packet));
        }
      }
    } catch (MalformedPacketException refused) {
      // That closes the link.
    }
  }

  public static void readFile(String text) {
    try {
      ClusterFileParser.parse(text);
    } catch (ClusterFileException refused) {
      // That stops start-up.
    }
  }

  /** A packet of this type, with a full header and zeros for a body. */
  public static byte[] packet(int type, int bodyBytes) {
    return ByteBuffer.allocate(Wire.HEADER_BYTES + bodyBytes)
        .putInt(Wire.SIGNATURE)
        .putInt(Wire.HEADER_BYTES + bodyBytes)
        .putShort(Wire.VERSION)
        .putShort(Wire.TYPE_AT, (short) type)
        .put(Wire.SENDER_AT, "a".repeat(NodeId.LENGTH).getBytes(US_ASCII))
        .array();
  }

  private static void requireSound(byte[] packet) {
    try {
      PacketParser.parse(ByteBuffer.wrap(packet));
    } catch (MalformedPacketException e) {
      throw new AssertionError(e);
    }
  }
}
