package io.baton.cluster.wire;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.RegisterCopy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whatever a link carries: a {@link Message}, or one of the packets that need no full header. */
public sealed interface Packet
    permits Message,
        Packet.Repeat,
        Packet.Publication,
        Packet.Interest,
        Packet.Confirmation,
        Packet.Challenge,
        Packet.Proof,
        Packet.Register {
  /** Stands for the last heartbeat that went the same way on this link, but for these fields. */
  record Repeat(Message.Kind kind, long replicationOffset) implements Packet {}

  /** A client's PUBLISH, or its SPUBLISH. */
  @SuppressWarnings("ArrayRecordComponent") // Passed on without a copy, and never compared.
  record Publication(boolean sharded, byte[] channel, byte[] payload) implements Packet {}

  /**
   * Changes the {@linkplain Buckets buckets} whose messages the sender wants on this link. Until
   * the first of these it is sent every message.
   */
  record Interest(long serial, List<Integer> added, List<Integer> removed) implements Packet {}

  /** Says that an {@link Interest} is in force. */
  record Confirmation(long serial) implements Packet {}

  /** Begins a round of {@code Authentication}, or joins one. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Challenge(byte[] nonce) implements Packet {
    public static final int NONCE_BYTES = 32;
  }

  /**
   * Answers a {@link Challenge}.
   *
   * @param acceptor the node that the dialler wants to reach, or that it has reached, if known
   */
  record Proof(@Nullable NodeId acceptor, List<byte[]> signatures) implements Packet {
    static final int SIGNATURE_BYTES = 32;
    public static final int MAX_SIGNATURES = 8;
  }

  /**
   * One node's copy of the register that holds a shard's in-sync set.
   *
   * @param voters how many the sender knows
   * @param doubted the primaries that, as far as the sender knows, may no longer be voters
   */
  record Register(
      NodeId shard, RegisterCopy copy, Purpose purpose, int voters, List<NodeId> doubted)
      implements Packet {
    public enum Purpose {
      /** From a proposer, which wants an answer. */
      ASKS,
      /** The copy is durable, and so counts towards a majority. */
      ANSWERS,
      TELLS
    }
  }
}
