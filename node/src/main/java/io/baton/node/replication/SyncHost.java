package io.baton.node.replication;

import io.baton.protocol.peer.InSyncSet;
import org.jspecify.annotations.Nullable;

/** What replication needs from synchronous mode. */
public interface SyncHost {
  boolean isOn();

  int inSyncReplicas();

  /** Whether this primary may lack acknowledged writes, and so feeds nobody. */
  boolean yields();

  /** A replica that is to lead renews no other node's lease. */
  boolean mayFollow();

  boolean mayResync(Replica replica);

  /** A replica that may be the set's only member by now must keep its data. */
  boolean mayTakeSnapshot();

  /** Takes a primary's heartbeat, and gives the member that this replica would be, if any. */
  InSyncSet.@Nullable Member heard(String notice);

  void acknowledged(Replica replica);

  /** Says that more of the append-only file is durable. */
  void synced();

  /** Says that the link to the primary has failed. */
  void reviewSoon();

  /** Says that the node is about to follow another, or none. */
  void following();

  /** Says that this replica's data was dropped, or is no longer that of the stream. */
  void dataLost();
}
