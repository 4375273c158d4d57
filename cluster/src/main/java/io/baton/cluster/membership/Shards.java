package io.baton.cluster.membership;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.SlotSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Keeps one primary in each shard: the one with the highest epoch replaces the others, whatever
 * slots they still claim. A replica switches to the new primary as soon as any node reports the
 * promotion. The old primary gives up its data only when the new one tells it directly.
 */
public final class Shards {
  private final Topology topology;
  private final Member myself;
  private final Ownership ownership;
  private final Roster roster;
  private final ClusterHost host;
  private final Logger log;

  Shards(Topology topology, Ownership ownership, Roster roster, ClusterHost host, Logger log) {
    this.topology = topology;
    this.myself = topology.myself();
    this.ownership = ownership;
    this.roster = roster;
    this.host = host;
    this.log = log;
  }

  /** The other members of this node's shard. */
  public List<Member> peers() {
    NodeId shard = topology.shardOf(myself);
    return topology.members().stream()
        .filter(member -> !member.isMyself() && topology.shardOf(member).equals(shard))
        .toList();
  }

  /** The primary that has replaced this one, if one has. */
  public @Nullable Member successorOf(Member member) {
    Member successor = member.successorId == null ? null : topology.member(member.successorId);
    return successor != null && member.primary && replaces(successor, successor.claim, member)
        ? successor
        : null;
  }

  /** Whether any node has reported that this primary was replaced. */
  public boolean isDeposed() {
    return successorOf(myself) != null;
  }

  /**
   * Takes a claim from the primary that makes it.
   *
   * @param news whether the sender was last known as a replica, or in another shard
   */
  void hearFirstHand(Member sender, Claim claim, boolean news) {
    Member successor = successorOf(sender);
    if (successor != null && successor.claim.epoch() > claim.epoch()) {
      return;
    }
    boolean raised = claim.epoch() > sender.claim.epoch();
    boolean stepsDown =
        myself.primary && claim.epoch() >= sender.claim.epoch() && replaces(sender, claim, myself);
    if (stepsDown) {
      // Resign first. Otherwise the slots would count as lost, and their keys would be dropped.
      ownership.resign(sender);
    }
    ownership.hearFirstHand(sender, claim);
    if (news || raised) {
      reconcile(sender.shardId);
    }
    if (stepsDown) {
      log.info("Node {} has replaced this node at epoch {}", sender, claim.epoch());
      roster.replicate(sender);
    }
  }

  public void hearSecondHand(Member subject, Claim claim) {
    if (claim.epoch() > subject.claim.epoch()) {
      ownership.hearSecondHand(subject, claim);
      reconcile(subject.shardId);
    }
  }

  /** Makes this replica its shard's primary. Unsettled slots are its own but are not claimed. */
  public void promote(Claim inherited, SlotSet unsettled, long epoch) {
    assert !myself.primary : "a primary is promoted";
    myself.shardId = topology.shardOf(myself);
    myself.primary = true;
    myself.primaryId = null;
    ownership.inherit(inherited, unsettled, epoch);
    reconcile(myself.shardId);
    roster.pingEveryone();
    log.info("Promoted to primary at epoch {}", epoch);
    host.reached(FailoverPoint.PROMOTED);
    host.primaryChanged(null);
  }

  /** Applies the rule to the members that the cluster file listed. */
  public void reconcileAll() {
    topology.members().stream().map(member -> member.shardId).distinct().forEach(this::reconcile);
  }

  private void reconcile(NodeId shard) {
    Member leader = topology.leaderOf(shard);
    if (leader == null) {
      return;
    }
    for (Member member : topology.members()) {
      if (member.primary && replaces(leader, leader.claim, member)) {
        member.successorId = leader.id();
        if (!member.isMyself()) {
          ownership.retire(member, leader.isMyself() ? null : leader);
        }
      }
    }
    if (!myself.primary && replaces(leader, leader.claim, topology.primaryOf(myself))) {
      roster.replicate(leader);
    }
  }

  /** A Valkey replica that was reset keeps its epoch, and before 8.1 its shard's ID too. */
  private boolean replaces(Member leader, Claim claim, Member former) {
    return leader.primary
        && leader.shardId.equals(former.shardId)
        && claim.epoch() > former.claim.epoch()
        && (!claim.slots().isEmpty()
            || (leader.isBaton() && host.failover().keeps(SafetyRule.SLOTLESS_SUCCESSOR_DEMOTES)));
  }
}
