package io.baton.cluster;

/** What an idle cluster's heartbeats cost, worked out from their rate and size. */
public record BusCost(int nodes, long nodeTimeoutMillis, boolean compact) {
  /** IP and TCP with timestamps, for each packet and each bare acknowledgement. */
  private static final int PACKET_HEADER_BYTES = 52;

  /** The shard's ID, and Baton's capabilities. */
  private static final int EXTENSION_BYTES = 48 + 24;

  /** The pings that one node sends a second. It sends as many pongs. */
  public double pingsPerSecond() {
    return (nodes - 1) * 1000.0 / (nodeTimeoutMillis / 2.0 + Cluster.TICK_MILLIS);
  }

  public int heartbeatBytes() {
    int rumours = Math.clamp(nodes - 2, 0, Math.max(Gossip.MIN_RUMOURS, nodes / 10));
    return compact
        ? Wire.LIGHT_BYTES
        : Wire.HEADER_BYTES + rumours * Wire.RUMOUR_BYTES + EXTENSION_BYTES;
  }

  /** What one node sends a second. It receives as much. */
  public long nodeBytesPerSecond() {
    return Math.round(pingsPerSecond() * (2 * heartbeatBytes() + 3 * PACKET_HEADER_BYTES));
  }

  /** What leaves the fullest host a second, when the nodes are spread evenly. */
  public long hostBytesPerSecond(int hosts) {
    long here = Math.ceilDiv(nodes, hosts);
    return nodes == 1 ? 0 : nodeBytesPerSecond() * here * (nodes - here) / (nodes - 1);
  }
}
