package io.baton.node.move;

import io.baton.cluster.Member;
import io.baton.cluster.NodeId;
import io.baton.cluster.Topology;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.Node;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The replicas that could take this primary's place, connected or not. A handover waits for all of
 * them, so whichever one is promoted knows how it stood.
 */
final class Witnesses {
  /** A witness that owes an answer for less than this is not worth naming. */
  private static final long LATE_MILLIS = 1500;

  private final Replication replication;
  private final Topology topology;
  private final Journal journal;
  private final Set<NodeId> catchingUp = new HashSet<>();

  Witnesses(Node node, Journal journal) {
    this.replication = node.replication();
    this.topology = node.cluster().topology();
    this.journal = journal;
  }

  void whenTheyHaveAll(Runnable action) {
    long offset = replication.offset();
    replication.acks().await(() -> allHave(offset), action);
  }

  /** Names the witnesses that are disconnected or silent, or is empty if there are none. */
  String describeLate() {
    String late =
        journal.ledger().witnesses().stream()
            .filter(
                id ->
                    links(id).stream().noneMatch(r -> r.has(0) && r.silenceMillis() < LATE_MILLIS))
            .map(NodeId::hex)
            .collect(Collectors.joining(", "));
    return late.isEmpty()
        ? ""
        : "replica " + late + " does not answer; bring it back or remove it with CLUSTER FORGET";
  }

  /** Admits the replicas that have caught up, and dismisses those that have left the shard. */
  void review() {
    for (NodeId id : List.copyOf(journal.ledger().witnesses())) {
      if (!isMyReplica(id)) {
        journal.write(new ShardRecord.Ineligible(id));
        replication.acks().recheck();
      }
    }
    for (Replica replica : replication.replicas()) {
      for (Member member : topology.replicasOf(topology.myself())) {
        if (member.isBaton() && replica.nodeId().equals(member.id().hex()) && replica.has(0)) {
          admitOnceCaughtUp(member.id(), replica);
        }
      }
    }
  }

  private void admitOnceCaughtUp(NodeId id, Replica replica) {
    if (journal.ledger().witnesses().contains(id) || !catchingUp.add(id)) {
      return;
    }
    long offset = replication.offset();
    replication
        .acks()
        .await(
            () -> replica.has(offset) || !replication.replicas().contains(replica),
            () -> {
              catchingUp.remove(id);
              if (replica.has(offset) && isMyReplica(id)) {
                journal.write(new ShardRecord.Eligible(id));
              }
            });
  }

  private boolean isMyReplica(NodeId id) {
    Member member = topology.member(id);
    return member != null && topology.myself().id().equals(member.primaryId());
  }

  private boolean allHave(long offset) {
    for (NodeId id : journal.ledger().witnesses()) {
      if (links(id).stream().noneMatch(replica -> replica.has(offset))) {
        return false;
      }
    }
    return true;
  }

  /** Usually one, but a replica may connect again before its old link is seen to be dead. */
  private List<Replica> links(NodeId id) {
    return replication.replicas().stream().filter(r -> r.nodeId().equals(id.hex())).toList();
  }
}
