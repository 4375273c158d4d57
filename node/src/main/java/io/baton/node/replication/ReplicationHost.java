package io.baton.node.replication;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.List;

/** What replication needs from the layers above it. */
public interface ReplicationHost {
  /** The options with which a replica says who it is: its ID in a cluster, or else its run ID. */
  List<String> identity();

  /** Whether a replica applies the records of slot moves, or need not since there are none. */
  boolean readsRecords(ReplicaLabels replica);

  /** Whether a switch of primaries counts on the stream's not growing. */
  boolean isSealed();

  /** Whether this primary has restarted, and may yet yield to a replica. */
  boolean isRecovering();

  SyncHost sync();

  /** Says that the primary's stream has brought something. */
  void fed();

  /** Says that the node has begun to follow a primary, so that waiting clients move on. */
  void following();

  /**
   * Says that the primary has handed over to another, and returns whether the node follows that.
   */
  boolean redirected(Endpoint successor);

  /** Takes a message that was published on the primary. */
  void published(boolean sharded, byte[] channel, byte[] payload);

  /** Lists the link to the primary among the clients. The result takes it off the list again. */
  Runnable list(Link link, ReplicationLink reader);
}
