package io.baton.node.replication;

import io.baton.cluster.membership.Member;
import io.baton.cluster.model.NodeId;
import io.baton.node.Node;
import io.baton.node.client.ClientLabels;
import org.jspecify.annotations.Nullable;

/**
 * Which replicas can take what this node has to send. One that cannot is refused before it is sent
 * anything, so that it keeps the data that it has and never has a wrong copy.
 */
final class SyncAdmission {
  /** The first Valkey that knows deadlines of hash fields. */
  private static final int FIELD_DEADLINES_VERSION = 9;

  private final Node node;

  /** The last offsets at which the stream had what some replicas pass over. */
  private long slotsMovedOffset = -1;

  private long fieldDeadlinesOffset = -1;

  SyncAdmission(Node node) {
    this.node = node;
  }

  /** Why a replica may not sync or follow the stream now, or null if it may. */
  @Nullable String refusal(ClientLabels replica) {
    if (!readsRecords(replica) && !node.moves().ledger().jobs().isEmpty()) {
      return "slots are moving, which only a Baton node of this cluster can follow";
    }
    return lacksFieldDeadlines(replica) && hasFieldDeadlines()
        ? "hash fields have deadlines, which only Baton and Valkey 9 or later can load"
        : null;
  }

  /** Whether a replica that has got to an offset may have passed over something, or would. */
  boolean needsSnapshot(ClientLabels replica, long offset) {
    return (offset <= slotsMovedOffset && !readsRecords(replica))
        || (offset <= fieldDeadlinesOffset && lacksFieldDeadlines(replica));
  }

  /** Whether it applies Baton's records of slot moves, or need not since there are none. */
  boolean readsRecords(ClientLabels replica) {
    if (!node.isClustered()) {
      return true;
    }
    String id = replica.replicaNodeId;
    Member member = NodeId.isValid(id) ? node.cluster().topology().member(new NodeId(id)) : null;
    return member != null && member.isBaton();
  }

  void slotsMoved(long offset) {
    slotsMovedOffset = offset;
  }

  void tick(long offset) {
    if (hasFieldDeadlines()) {
      fieldDeadlinesOffset = offset;
    }
  }

  /** Says that the offsets have started over. */
  void reset() {
    slotsMovedOffset = -1;
    fieldDeadlinesOffset = -1;
  }

  /** Redis names no version. It passes over the commands or, since 7.4, has another format. */
  private static boolean lacksFieldDeadlines(ClientLabels replica) {
    return replica.replicaMajorVersion < FIELD_DEADLINES_VERSION;
  }

  private boolean hasFieldDeadlines() {
    return node.dataset().databases().stream()
        .anyMatch(database -> database.keyspace().hasFieldDeadlines());
  }
}
