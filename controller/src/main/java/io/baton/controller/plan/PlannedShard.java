package io.baton.controller.plan;

import io.baton.controller.model.Refusal;
import io.baton.controller.survey.Facts;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A shard as a holder of slots. It may have yet to join.
 *
 * @param nodes its primary first, with what each says in {@code facts}
 */
record PlannedShard(
    String id, List<NodeRef> nodes, List<Facts> facts, SlotSet slots, double weight) {
  private static final int CACHE_MOVE_PARTS = 8;

  NodeRef primary() {
    return nodes.getFirst();
  }

  int replicas() {
    return nodes.size() - 1;
  }

  boolean isPersistent() {
    return facts.getFirst().persistent();
  }

  PlannedShard weighing(double newWeight) {
    return new PlannedShard(id, nodes, facts, slots, newWeight);
  }

  /** A handover waits for every replica, so one that is down would stall it. */
  void requireAbleToMove() {
    for (int i = 0; i < nodes.size(); i++) {
      if (!facts.get(i).answers()) {
        throw Refusal.because(
            "%s; bring it back, or %s",
            facts.get(i).problem(),
            i > 0
                ? "remove it with `baton cluster remove-node`"
                : "wait for a failover. If its whole shard is gone for good, use `baton cluster"
                    + " remove-shard --lost`");
      }
      if (!facts.get(i).isBaton()) {
        throw Refusal.because(
            "%s is not a Baton node, and slots move only between shards of Baton nodes; replace it"
                + " first",
            nodes.get(i));
      }
    }
  }

  /**
   * The most that one move may bring. Staged keys cannot be evicted, so a cache takes them in
   * parts.
   */
  long maxMoveBytes() {
    Facts primary = facts.getFirst();
    return primary.evictableBytes() > 0 || primary.evictsAnyKey()
        ? (primary.roomBytes() + primary.evictableBytes()) / CACHE_MOVE_PARTS
        : Long.MAX_VALUE;
  }

  /** Refuses slots that do not fit. Returns how many bytes the primary will evict for them. */
  long requireRoomForSlots(long bytes) {
    Facts primary = facts.getFirst();
    long excess = bytes - primary.roomBytes();
    boolean evicts =
        excess > 0
            && primary.roomBytes() < primary.machineRoomBytes()
            && (primary.evictsAnyKey() || excess <= primary.evictableBytes());
    if (!evicts) {
      requireRoomFor(bytes);
      return 0;
    }
    // Replicas evict nothing themselves, and grow as far as their primary does.
    requireRoomFor(primary.roomBytes(), Facts::machineRoomBytes);
    return excess;
  }

  void requireRoomFor(long bytes) {
    requireRoomFor(bytes, Facts::roomBytes);
  }

  private void requireRoomFor(long bytes, ToLongFunction<Facts> roomOf) {
    for (int i = 0; i < nodes.size(); i++) {
      long room = roomOf.applyAsLong(facts.get(i));
      if (bytes > room) {
        throw Refusal.because(
            "%s has no room: it would take in %s and has %s free; give it more memory or a higher"
                + " maxmemory, or move less to it",
            nodes.get(i), ByteSizes.format(bytes), ByteSizes.format(room));
      }
    }
  }
}
