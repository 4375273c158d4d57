package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends a spare replica to a primary whose own have all failed. Every replica applies Valkey's
 * rule, which picks the same one: the lowest ID among the primaries with the most replicas.
 */
final class ReplicaMigration {
  /** Time for the orphan's former primary to come back as its replica. */
  private static final long DELAY_MILLIS = 5000;

  private final Bus bus;
  private final Topology topology;
  private @Nullable Member orphan;
  private long orphanedAt;

  ReplicaMigration(Bus bus) {
    this.bus = bus;
    this.topology = bus.topology();
  }

  void tick() {
    Member found = mayLeave() ? findOrphan() : null;
    if (found == null || !found.equals(orphan)) {
      orphan = found;
      orphanedAt = bus.clock().millis();
    } else if (bus.clock().millis() - orphanedAt > DELAY_MILLIS) {
      bus.log().info("Migrating to {}, which has no working replica", found);
      bus.roster().replicate(found);
    }
  }

  private boolean mayLeave() {
    return !topology.myself().isPrimary()
        && topology.isFullyCovered()
        && bus.host().failover().streamState().unsettled().isEmpty();
  }

  /** A primary that never had a replica is not meant to have one. */
  private @Nullable Member findOrphan() {
    Set<NodeId> shardsWithFailures = new HashSet<>();
    for (Member member : topology.members()) {
      if (member.isFailed()) {
        shardsWithFailures.add(topology.shardOf(member));
      }
    }
    if (shardsWithFailures.isEmpty()) {
      return null;
    }
    Map<NodeId, List<Member>> healthy = new TreeMap<>();
    for (Member member : topology.members()) {
      if (member.primaryId() != null && !member.isFailing()) {
        healthy.computeIfAbsent(member.primaryId(), _ -> new ArrayList<>()).add(member);
      }
    }
    return isChosenAmong(healthy)
        ? topology.members().stream()
            .filter(member -> member.isVoter() && !member.isFailing())
            .filter(member -> shardsWithFailures.contains(member.shardId()))
            .filter(member -> !healthy.containsKey(member.id()))
            .findFirst()
            .orElse(null)
        : null;
  }

  private boolean isChosenAmong(Map<NodeId, List<Member>> replicas) {
    return replicas.values().stream()
        .filter(group -> group.size() > bus.host().failover().policy().migrationBarrier())
        .min(
            Comparator.comparingInt((List<Member> group) -> -group.size())
                .thenComparing(group -> group.getFirst().id()))
        .filter(group -> group.getFirst().isMyself())
        .isPresent();
  }
}
