package io.baton.cluster.membership;

import io.baton.cluster.wire.PacketWriter;

/** What an idle cluster's heartbeats cost, worked out from their rate and size. */
public record BusCost(int nodes, long nodeTimeoutMillis, boolean compact) {
  /** IP and TCP with timestamps, for each packet and each bare acknowledgement. */
  private static final int PACKET_HEADER_BYTES = 52;

  /** The pings that one node sends a second. It sends as many pongs. */
  public double pingsPerSecond() {
    return (nodes - 1) * 1000.0 / (nodeTimeoutMillis / 2.0 + Bus.TICK_MILLIS);
  }

  public int heartbeatBytes() {
    int entries = Math.clamp(nodes - 2, 0, Math.max(Gossip.MIN_ENTRIES, nodes / 10));
    return PacketWriter.typicalHeartbeatBytes(compact, entries);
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
