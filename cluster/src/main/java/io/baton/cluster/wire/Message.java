package io.baton.cluster.wire;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.cluster.model.Signal;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A packet with the full header. */
public sealed interface Message extends Packet {
  Header header();

  /**
   * What the sender says of itself in every packet.
   *
   * @param address has no IP unless the sender announces one
   * @param claim a replica repeats its primary's
   */
  record Header(
      NodeId sender,
      Address address,
      @Nullable NodeId primaryId,
      long currentEpoch,
      Claim claim,
      long replicationOffset,
      boolean baton,
      boolean clusterOk,
      Set<Signal> signals) {
    Header withOffset(long offset) {
      return new Header(
          sender, address, primaryId, currentEpoch, claim, offset, baton, clusterOk, signals);
    }
  }

  /** A PING, a PONG or a MEET, which differ only in what they ask of the receiver. */
  record Heartbeat(
      Kind kind,
      Header header,
      List<GossipEntry> gossip,
      @Nullable NodeId shardId,
      List<Ban> bans,
      Profile profile,
      Capabilities capabilities)
      implements Message {}

  /** Tells a node with an outdated claim what the sender has on record for {@code subject}. */
  record Update(Header header, NodeId subject, Claim claim) implements Message {}

  /** Says that most primaries agreed that {@code subject} has failed. */
  record Fail(Header header, NodeId subject) implements Message {}

  /** A step of an election or a planned failover, of which the header says all. */
  record Notice(Topic topic, Header header) implements Message {}

  /** What a {@link Notice} is about. */
  enum Topic {
    /** From a replica: elect me at my current epoch, to inherit the claim in this header. */
    VOTE_REQUEST,
    VOTE,
    /** From a replica to its primary: hold your clients, and tell me your offset. */
    FAILOVER_START
  }

  enum Kind {
    /** Asks for a PONG. */
    PING,
    PONG,
    /** Asks for a PONG, and to be admitted to the receiver's cluster. */
    MEET
  }

  /** What the sender knows of a third node. Times are seconds since the Unix epoch, or 0. */
  record GossipEntry(
      NodeId id,
      Address address,
      boolean primary,
      boolean failing,
      boolean authenticated,
      long pingSent,
      long pongReceived) {}

  /** A forgotten node, and for how much longer it must not be admitted. */
  record Ban(NodeId id, long seconds) {}
}
