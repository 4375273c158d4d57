package io.baton.node.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.replication.Acks;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.sync.SyncMode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The replicas that could take this primary's place, connected or not. A handover waits for all of
 * them, so whichever one is promoted knows how it stood.
 */
public final class InSyncReplicas {
  /** An in-sync replica that owes an answer for less than this is not worth naming. */
  private static final long LATE_MILLIS = 1500;

  private final Replication replication;
  private final Cluster cluster;
  private final Topology topology;
  private final ShardJournal journal;
  private final SyncMode sync;
  private final Set<NodeId> catchingUp = new HashSet<>();

  /** Counts this node's times as a primary. A wait that began in an earlier one is void. */
  private int term;

  public InSyncReplicas(
      Cluster cluster, Replication replication, ShardJournal journal, SyncMode sync) {
    this.sync = sync;
    this.replication = replication;
    this.cluster = cluster;
    this.topology = cluster.topology();
    this.journal = journal;
  }

  public void tellEpoch(long epoch, Runnable whenReplicated) {
    journal.writeClaimIfChanged();
    journal.write(new ShardRecord.Epoch(epoch));
    whenTheyHaveAll(whenReplicated);
  }

  /** Before a planned failover, so that the successor can in turn be replaced from the start. */
  public void admitMyself() {
    journal.writeClaimIfChanged();
    journal.write(new ShardRecord.Eligible(topology.myself().id()));
  }

  /** Runs an action once every in-sync replica has shown that it still follows this node. */
  Acks.Wait whenTheyStillFollow(Runnable action) {
    journal.write(new ShardRecord.Claimed(topology.myself().claim()));
    return whenTheyHaveAll(action);
  }

  Acks.Wait whenTheyHaveAll(Runnable action) {
    long offset = replication.offset();
    int begunIn = term;
    return replication
        .acks()
        .await(
            () -> term != begunIn || (allHave(offset) && sync.isCommitted(offset)),
            () -> {
              if (term == begunIn) {
                action.run();
              }
            });
  }

  void endTerm() {
    term++;
  }

  /** A restart has lost the list, and any replica may still think that it is on it. */
  void assumeEveryReplica() {
    for (Member member : topology.replicasOf(topology.myself())) {
      if (!member.isHeard() || member.isBaton()) {
        journal.write(new ShardRecord.Eligible(member.id()));
      }
    }
  }

  /** Names the in-sync replicas that are disconnected or silent, or is empty if there are none. */
  String describeLate() {
    String late =
        journal.ledger().inSyncReplicas().stream()
            .filter(id -> !anyLink(id, r -> r.has(0) && r.silenceMillis() < LATE_MILLIS))
            .map(NodeId::hex)
            .collect(Collectors.joining(", "));
    return late.isEmpty()
        ? ""
        : "replica " + late + " does not answer; bring it back or remove it with CLUSTER FORGET";
  }

  /** Admits the replicas that have caught up, and dismisses those that have left the shard. */
  void review() {
    journal.writeClaimIfChanged();
    for (NodeId id : List.copyOf(journal.ledger().inSyncReplicas())) {
      if (!isMate(id)) {
        journal.write(new ShardRecord.Ineligible(id));
        replication.acks().recheck();
      }
    }
    for (Replica replica : replication.replicas()) {
      Member member =
          NodeId.isValid(replica.nodeId()) ? topology.member(new NodeId(replica.nodeId())) : null;
      if (member != null && member.isBaton() && isMate(member.id()) && replica.has(0)) {
        admitOnceCaughtUp(member.id(), replica);
      }
    }
  }

  /** The cluster file must list it first, or a restart would not know to yield to it. */
  private void admitOnceCaughtUp(NodeId id, Replica replica) {
    if (journal.ledger().inSyncReplicas().contains(id) || !catchingUp.add(id)) {
      return;
    }
    long offset = replication.offset();
    Runnable admit =
        () -> {
          catchingUp.remove(id);
          if (replica.has(offset) && isMate(id) && cluster.failover().isInCharge()) {
            journal.write(new ShardRecord.Eligible(id));
          }
        };
    replication
        .acks()
        .await(
            () -> replica.has(offset) || !replication.replicas().contains(replica),
            () -> cluster.save(admit));
  }

  /**
   * One that is said to have been promoted stays an in-sync replica, and so stops this node's
   * moves.
   */
  private boolean isMate(NodeId id) {
    Member member = topology.member(id);
    return member != null
        && !member.isMyself()
        && (member.isBaton() || !member.isHeard())
        && topology.shardOf(member).equals(topology.shardOf(topology.myself()));
  }

  private boolean allHave(long offset) {
    for (NodeId id : journal.ledger().inSyncReplicas()) {
      if (!id.equals(topology.myself().id()) && !anyLink(id, replica -> replica.has(offset))) {
        return false;
      }
    }
    return true;
  }

  /**
   * There is usually one, but a replica may connect again before its old link is seen to be dead.
   */
  private boolean anyLink(NodeId id, Predicate<Replica> test) {
    for (Replica replica : replication.replicas()) {
      if (replica.nodeId().equals(id.hex()) && test.test(replica)) {
        return true;
      }
    }
    return false;
  }
}
