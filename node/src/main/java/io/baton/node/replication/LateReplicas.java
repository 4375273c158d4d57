package io.baton.node.replication;

import io.baton.node.stream.ReplicationId;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * The nodes of a shard whose primary has restarted and leads on with what it loaded. One that was
 * silent then, or could not take over, may hold the only copy of writes that the primary lost. It
 * still may after a failover that it had no part in.
 */
final class LateReplicas {
  private static final String NOT_YET_ASKED = "";

  /** By node ID, the replication ID with which each first asked for the stream. */
  private final Map<String, String> firstIds = new HashMap<>();

  private long loadedOffset;

  void expect(Collection<String> nodeIds, long offset) {
    nodeIds.forEach(nodeId -> firstIds.put(nodeId, NOT_YET_ASKED));
    loadedOffset = offset;
  }

  void clear() {
    firstIds.clear();
  }

  /**
   * Whether a replica that asks from this place may have writes that the primary's stream lacks.
   * One that comes back with another replication ID has synced or been reset since.
   */
  boolean mayHaveMore(String nodeId, String replicationId, long offset, ReplicationId primarys) {
    firstIds.replace(nodeId, NOT_YET_ASKED, replicationId);
    if (!replicationId.equals(firstIds.get(nodeId))) {
      firstIds.remove(nodeId);
      return false;
    }
    return !primarys.includes(replicationId, offset);
  }

  /** Whether a replica at this offset has got further than the primary had. */
  boolean isAhead(long offset) {
    return offset > loadedOffset;
  }
}
