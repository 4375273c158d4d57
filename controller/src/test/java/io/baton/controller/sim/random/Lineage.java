package io.baton.controller.sim.random;

import io.baton.node.replication.Replication;
import io.baton.node.stream.ReplicationId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * How replication streams descend from each other. Every promotion and restart begins a branch, and
 * what the old stream got after that point is the unreplicated tail that a crash may lose.
 */
final class Lineage {
  private final Map<String, ReplicationId> branches = new HashMap<>();
  private final Set<String> handedOver = new HashSet<>();
  private final Set<String> crashed = new HashSet<>();

  /** A point in a stream. */
  record Place(String history, long offset) {
    static Place of(Replication stream) {
      return new Place(stream.id().current(), stream.offset());
    }
  }

  void observe(Replication stream) {
    if (!stream.isReplica()) {
      branches.putIfAbsent(stream.id().current(), stream.id());
    }
  }

  /** A primary began this stream in a planned failover, which leaves no tail. */
  void beganAsPlanned(Replication stream) {
    handedOver.add(stream.id().current());
  }

  void writerCrashed(Replication stream) {
    if (!stream.isReplica()) {
      crashed.add(stream.id().current());
    }
  }

  /** Whether a node that has got to a place has a write. */
  boolean has(Place node, Place write) {
    if (node.history.equals(write.history)) {
      return write.offset < node.offset;
    }
    ReplicationId branch = branches.get(node.history);
    return branch != null
        && has(new Place(branch.previous(), Math.min(node.offset, branch.branchOffset())), write);
  }

  /** Whether a stream must have a write that was made at some place. */
  boolean mustHave(String history, Place write) {
    for (ReplicationId branch = branches.get(history);
        branch != null && !branch.current().equals(write.history);
        branch = branches.get(branch.previous())) {
      if (branch.previous().equals(write.history)) {
        return write.offset < branch.branchOffset()
            || (handedOver.contains(branch.current()) && !crashed.contains(write.history));
      }
    }
    return history.equals(write.history);
  }
}
