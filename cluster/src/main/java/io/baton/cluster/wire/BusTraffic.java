package io.baton.cluster.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Running totals of what this node's bus has carried, leaving out packets that it passed over. */
public final class BusTraffic {
  /** The name of each type in CLUSTER INFO, by its number on the wire. */
  private static final List<String> TYPES =
      List.of(
          "ping",
          "pong",
          "meet",
          "fail",
          "publish",
          "auth-req",
          "auth-ack",
          "update",
          "mfstart",
          "module",
          "publishshard",
          "interest",
          "interest-ack",
          "challenge",
          "proof",
          "in-sync");

  public record Count(String type, long messages, long bytes) {}

  /** The traffic in one direction. */
  public static final class Flow {
    private final long[] messages = new long[TYPES.size()];
    private final long[] bytes = new long[TYPES.size()];
    private long repeats;

    private Flow() {}

    void count(short wireType, int length) {
      int type = wireType & Wire.TYPE_MASK;
      messages[type]++;
      bytes[type] += length;
      repeats += (wireType & Wire.OWN) != 0 && type <= Wire.MEET ? 1 : 0;
    }

    /** The types that have occurred. */
    public List<Count> byType() {
      List<Count> counts = new ArrayList<>();
      for (int type = 0; type < messages.length; type++) {
        if (messages[type] > 0) {
          counts.add(new Count(TYPES.get(type), messages[type], bytes[type]));
        }
      }
      return counts;
    }

    public long messages() {
      return byType().stream().mapToLong(Count::messages).sum();
    }

    public long bytes() {
      return byType().stream().mapToLong(Count::bytes).sum();
    }

    /** The bytes of PUBLISH and SPUBLISH. */
    public long publishedBytes() {
      return bytes[Wire.PUBLISH] + bytes[Wire.PUBLISH_SHARD];
    }

    /** How many of the heartbeats were compact. */
    public long compactHeartbeats() {
      return repeats;
    }
  }

  private final Flow sent = new Flow();
  private final Flow received = new Flow();
  private long overflowedLinks;
  private long droppedPublications;

  public BusTraffic() {}

  public Flow sent() {
    return sent;
  }

  public Flow received() {
    return received;
  }

  /** Links closed because the other end did not take what was sent. */
  public long overflowedLinks() {
    return overflowedLinks;
  }

  /** Published messages left out because a link's queue was full, counted for each link. */
  public long droppedPublications() {
    return droppedPublications;
  }

  public void countSent(byte[] packet) {
    sent.count(ByteBuffer.wrap(packet).getShort(Wire.TYPE_AT), packet.length);
  }

  public void countOverflowedLink() {
    overflowedLinks++;
  }

  public void countDroppedPublication() {
    droppedPublications++;
  }
}
