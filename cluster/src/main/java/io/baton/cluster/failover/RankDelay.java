package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Signal;
import java.util.HashSet;
import java.util.Set;

/** How long a replica lets others go first, so that candidates do not split the vote. */
final class RankDelay {
  private static final long LONGEST_RANK_MILLIS = 500;

  private RankDelay() {}

  /** Counted from when the primary failed. It shrinks as the others win. */
  static long delayMillis(Topology topology, ClusterHost host) {
    Member myself = topology.myself();
    Member primary = topology.primaryOf(myself);
    boolean hasSiblings = false;

    Set<NodeId> earlierShards = new HashSet<>();
    for (Member other : topology.members()) {
      Member itsPrimary = topology.primaryOf(other);
      if (other.isMyself() || !itsPrimary.isFailed() || !mayStand(other)) {
        continue;
      }
      if (itsPrimary.equals(primary)) {
        hasSiblings = true;

      } else if (itsPrimary.shardId().compareTo(primary.shardId()) < 0) {
        earlierShards.add(itsPrimary.id());
      }
    }
    // Siblings take a tick to tell each other their offsets.
    return (earlierShards.size() + (hasSiblings ? 1 : 0)) * Bus.TICK_MILLIS
        + betterSiblings(topology, host)
            * Math.min(LONGEST_RANK_MILLIS, host.nodeTimeoutMillis() / 2);
  }

  /** How many other replicas of this one's primary answer, and should go first. */
  static int betterSiblings(Topology topology, ClusterHost host) {
    Member myself = topology.myself();
    return (int)
        topology.replicasOf(topology.primaryOf(myself)).stream()
            .filter(
                other ->
                    !other.isMyself()
                        && mayStand(other)
                        && outranks(other, myself, host.replicationOffset()))
            .count();
  }

  /** Whether a member is a replica that would stand if its primary failed. */
  static boolean mayStand(Member member) {
    return !member.isPrimary()
        && !member.isFailing()
        && (!member.isBaton()
            || (member.signals().contains(Signal.ELECTABLE)
                && !member.signals().contains(Signal.STALE)));
  }

  private static boolean outranks(Member sibling, Member myself, long myOffset) {
    return sibling.replicationOffset() == myOffset
        ? sibling.id().compareTo(myself.id()) < 0
        : sibling.replicationOffset() > myOffset;
  }
}
