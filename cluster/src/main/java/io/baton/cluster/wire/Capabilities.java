package io.baton.cluster.wire;

/**
 * What a heartbeat says about the packets that its sender takes.
 *
 * @param lightHeaders it takes a published message without the full header
 * @param version of Baton's own packets, of which it takes this and every earlier one; 0 for none
 * @param compact it can do without random gossip, and without heartbeats that say nothing new
 * @param repeatable the receiver must keep this heartbeat, for a {@link Packet.Repeat} may follow
 * @param rosterDigest equal on nodes that know the same members
 */
public record Capabilities(
    boolean lightHeaders, int version, boolean compact, boolean repeatable, long rosterDigest) {
  public static final int VERSION = 3;

  /** From this version on, a shard message also goes to nodes of other shards that want it. */
  public static final int ROAMING_SHARD_CHANNELS = 2;

  /** From this version on, a node keeps in-sync sets. */
  public static final int IN_SYNC_SETS = 3;

  public static final Capabilities NONE = classic(false);

  /** Those of a heartbeat without Baton's extension. */
  public static Capabilities classic(boolean lightHeaders) {
    return new Capabilities(lightHeaders, 0, false, false, 0);
  }
}
