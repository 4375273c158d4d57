package io.baton.node.replication;

import io.baton.cluster.move.Ledger;
import io.baton.node.data.Dataset;
import io.baton.node.snapshot.ShardState;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which replicas can take what this node has to send. One that cannot is refused before it is sent
 * anything, so that it keeps the data that it has and never has a wrong copy.
 */
final class SyncAdmission {
  /** The first Valkey that knows deadlines of hash fields. */
  private static final int FIELD_DEADLINES_VERSION = 9;

  private final Dataset dataset;
  private final ShardState shard;

  /** The last offsets at which the stream had what some replicas pass over. */
  private long slotsMovedOffset = -1;

  private long fieldDeadlinesOffset = -1;

  /** The same for each of a cluster's databases. */
  private final long[] usedOffsets;

  /** A deadline may come and go between two ticks, so the changes made beside one are counted. */
  private long countAtLastTick;

  private long countAtTickBefore;
  private final ReplicationHost host;

  SyncAdmission(Dataset dataset, ShardState shard, ReplicationHost host) {
    this.host = host;
    this.dataset = dataset;
    this.shard = shard;
    this.usedOffsets = new long[dataset.hasSlots() ? dataset.databases().size() : 0];
    reset();
  }

  /** Why a replica may not sync or follow the stream now, or null if it may. */
  @Nullable String refusal(ReplicaLabels replica) {
    if (!readsRecords(replica) && slotsAreMoving()) {
      return "slots are moving, which only a Baton node of this cluster can follow";
    }
    for (int database = 0; database < usedOffsets.length; database++) {
      if (hasKeys(database) && misplaces(replica, database)) {
        return misplacement(database);
      }
    }
    return lacksFieldDeadlines(replica) && hasFieldDeadlines()
        ? "hash fields have deadlines, which only Baton and Valkey 9 or later can load"
        : null;
  }

  /** Whether a replica that has got to an offset may have passed over something, or would. */
  boolean needsSnapshot(ReplicaLabels replica, long offset) {
    return (offset <= slotsMovedOffset && !readsRecords(replica))
        || (offset <= fieldDeadlinesOffset && lacksFieldDeadlines(replica))
        || IntStream.range(0, usedOffsets.length)
            .anyMatch(database -> offset <= usedOffsets[database] && misplaces(replica, database));
  }

  /** Whether a replica would give a database's keys other slots. */
  boolean misplaces(ReplicaLabels replica, int database) {
    return replica.layout.isWhole(database) != dataset.layout().isWhole(database);
  }

  String misplacement(int database) {
    return "database %d is in use, which only a Baton node with cluster-databases %d keeps in the same slots"
        .formatted(database, dataset.layout().sharded());
  }

  /** Returns whether that matters, as it does only in a cluster. */
  boolean noteUse(int database, long offset) {
    if (dataset.hasSlots()) {
      usedOffsets[database] = offset;
    }
    return dataset.hasSlots();
  }

  boolean readsRecords(ReplicaLabels replica) {
    return replica.readsMoves || host.readsRecords(replica);
  }

  void slotsMoved(long offset) {
    slotsMovedOffset = offset;
  }

  void tick(long offset) {
    countAtTickBefore = countAtLastTick;
    countAtLastTick = dataset.changes().withFieldDeadlines();
    if (hasFieldDeadlines()) {
      fieldDeadlinesOffset = offset;
    }
    for (int database = 0; database < usedOffsets.length; database++) {
      usedOffsets[database] = hasKeys(database) ? offset : usedOffsets[database];
    }
  }

  /** Says that the offsets have started over. */
  void reset() {
    slotsMovedOffset = -1;
    fieldDeadlinesOffset = -1;
    Arrays.fill(usedOffsets, -1);
  }

  private boolean hasKeys(int database) {
    return dataset.databases().get(database).keyspace().size() > 0;
  }

  /** Redis names no version. It passes over the commands or, since 7.4, has another format. */
  private static boolean lacksFieldDeadlines(ReplicaLabels replica) {
    return replica.majorVersion < FIELD_DEADLINES_VERSION;
  }

  private boolean slotsAreMoving() {
    Ledger ledger = shard.ledger();
    return ledger != null && !ledger.jobs().isEmpty();
  }

  /** Now, or in writes that the replicas have not yet been checked for. */
  private boolean hasFieldDeadlines() {
    return dataset.changes().withFieldDeadlines() != countAtTickBefore
        || dataset.databases().stream()
            .anyMatch(database -> database.keyspace().hasFieldDeadlines());
  }
}
