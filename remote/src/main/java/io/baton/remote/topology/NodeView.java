package io.baton.remote.topology;

import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Set;

/**
 * A node as some member of its cluster sees it: one line of CLUSTER NODES.
 *
 * @param listedAt its address on that line. The reference may have a host name in its place
 * @param shard the ID of its shard
 * @param primaryId the node that it replicates, or empty
 * @param openSlots the slots that it is moving key by key, which only its own line shows
 */
public record NodeView(
    NodeRef ref,
    Endpoint listedAt,
    String shard,
    String primaryId,
    Set<Flag> flags,
    long configEpoch,
    SlotSet slots,
    List<OpenSlot> openSlots) {

  /** What a line's flags and link state say. */
  public enum Flag {
    MYSELF,
    REPLICA,
    /** The viewer has not heard from it within the node timeout: {@code fail?}. */
    SUSPECTED,
    /** The cluster has agreed that it is down. */
    FAILED,
    /** It has been introduced and has not answered yet, so its ID is a made-up one. */
    HANDSHAKE,
    DISCONNECTED
  }

  /** What all members should come to agree on about a node. */
  public record Role(String id, String primaryId, SlotSet slots) {}

  /** A slot that is being imported from the peer, or else migrated to it. */
  public record OpenSlot(int slot, boolean importing, String peerId) {}

  public NodeView {
    flags = Set.copyOf(flags);
    openSlots = List.copyOf(openSlots);
  }

  public String id() {
    return ref.id();
  }

  public Endpoint address() {
    return ref.address();
  }

  public boolean isAt(Endpoint address) {
    return address.equals(address()) || address.equals(listedAt);
  }

  public boolean isPrimary() {
    return !isReplica();
  }

  public boolean isReplica() {
    return flags.contains(Flag.REPLICA) || !primaryId.isEmpty();
  }

  /** Whether it has just these slots, and none that is open. */
  public boolean servesExactly(SlotSet expected) {
    return openSlots.isEmpty() && slots.equals(expected);
  }

  /** Whether the cluster has agreed that it is down. */
  public boolean failed() {
    return flags.contains(Flag.FAILED);
  }

  /** Whether the viewer has a link to it, and no doubt that it is up. */
  public boolean isReachable() {
    return !failed() && !flags.contains(Flag.SUSPECTED) && !flags.contains(Flag.DISCONNECTED);
  }

  public Role role() {
    return new Role(id(), primaryId, slots);
  }

  NodeView inShard(String id) {
    return new NodeView(ref, listedAt, id, primaryId, flags, configEpoch, slots, openSlots);
  }

  NodeView at(Endpoint address) {
    return new NodeView(
        ref.at(address), listedAt, shard, primaryId, flags, configEpoch, slots, openSlots);
  }

  @Override
  public String toString() {
    return ref.toString();
  }
}
