package io.baton.node.replication;

import io.baton.node.config.Directives;
import io.baton.node.snapshot.Snapshots;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.InSyncSet;
import org.jspecify.annotations.Nullable;

/**
 * What a replica announces with REPLCONF before it asks for the stream. A text is empty until it is
 * given.
 */
public final class ReplicaLabels {
  public String host = "";

  public int port;
  public String nodeId = "";

  /** Valkey and Baton give a version, and Redis leaves this 0. */
  public int majorVersion;

  /** Only a standalone Baton replica gives these. The epoch is for taking over from it. */
  public String runId = "";

  public int priority = Directives.REPLICA_PRIORITY.defaultValue();
  public long offeredEpoch;

  /** It is this replica's own primary, which has restarted and wants its data back. */
  public boolean recovers;

  /** It does not let a full sync destroy writes that its primary has lost. */
  public boolean canKeepData;

  /** The primary's answer to that: it may have lost some. */
  boolean mustKeepData;

  /** Only a Baton node of a cluster gives its own. */
  public DatabaseLayout layout = DatabaseLayout.NONE_WHOLE;

  public boolean knowsSyncMode;

  /** It gives this only to a synchronous primary, and later than the rest. */
  public InSyncSet.@Nullable Member member;

  /** It is about to stop, and asks to be put out of the in-sync set. */
  public boolean leaving;

  /** It is no node of the cluster, but learns from the stream's records which slots have moved. */
  public boolean readsMoves;

  public boolean takesEndMarkedSnapshot;
  public boolean wantsSnapshotOnly;
  public Snapshots.Scope scope = Snapshots.Scope.EVERYTHING;

  /** It can go on under another replication ID than it asked for. */
  public boolean takesNewId;

  /** False for a tool that stores the snapshot, or wants only part of it. */
  boolean wantsACopy() {
    return !wantsSnapshotOnly && scope == Snapshots.Scope.EVERYTHING;
  }

  SnapshotForm form() {
    return new SnapshotForm(scope, takesEndMarkedSnapshot);
  }
}
