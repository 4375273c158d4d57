package io.baton.cluster.membership;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.Promotion;
import org.jspecify.annotations.Nullable;

/** What elections and failovers need from the node that they run in. */
public interface FailoverHost {
  /**
   * The node's settings.
   *
   * @param automatic whether a replica may take over without an operator's order
   * @param maxDataAgeMillis a replica that has not been fed for longer is too stale for that
   * @param migrationBarrier how many healthy replicas a primary keeps when one leaves for another
   */
  record Policy(
      long manualTimeoutMillis, boolean automatic, long maxDataAgeMillis, int migrationBarrier) {}

  /**
   * What the replication stream has told this node of its shard.
   *
   * @param claim the primary's, as of the last record, if there was one
   * @param unsettled the slots of open moves
   */
  record StreamState(@Nullable Claim claim, SlotSet unsettled) {
    public static final StreamState NONE = new StreamState(null, SlotSet.EMPTY);
  }

  /** The state of this replica's data. */
  enum Data {
    WHOLE,
    /** It will be whole once a snapshot has been read from disk, whatever the primary does. */
    LOADING,
    /** Only a primary can make it whole. */
    INCOMPLETE
  }

  /** Where this node stands in synchronous mode. */
  enum SyncRole {
    /** The shard is asynchronous. */
    OFF,
    FOLLOWER,
    /** The in-sync set, or an operator, says that it is to lead. */
    LEADER
  }

  Policy policy();

  SyncRole syncRole();

  /** An operator makes this node lead, whatever the in-sync set says. */
  void overrule();

  /** In synchronous mode, only a member of the in-sync set may take over. */
  boolean mayHandOverTo(NodeId replica);

  /** Runs a task once no reply waits for the in-sync set, which may be at once, or never. */
  void whenCommitted(Runnable task);

  Data data();

  boolean keeps(SafetyRule rule);

  boolean isStopping();

  StreamState streamState();

  /** Whether the stream lists a replica as one that every handover waits for. */
  boolean isInSync(NodeId replica);

  /** Whether this replica's link is up, and past any full sync. */
  boolean isFollowing();

  /** How long ago this replica last received anything from its primary. */
  long dataAgeMillis();

  /** Runs a task once the cluster file lists the moves that a promotion would inherit. */
  void whenOpenMovesAreSaved(Runnable task);

  /** This replica is about to replace its primary. */
  void promoting(Promotion.Cause cause);

  /**
   * This replica is now the primary. Only one that was in sync knows enough to settle the shard's
   * open moves.
   */
  void promoted(boolean wasInSync);

  /** This primary has started, and no other node is to lead its shard. */
  void resumed();

  /** Writes an epoch into the stream. The task runs once every in-sync replica has it, if ever. */
  void recordEpoch(long epoch, Runnable whenReplicated);

  /** Aborts the moves that can be aborted, and says whether no move or script is left. */
  boolean windDown();

  /**
   * Holds clients, lists this primary as an in-sync replica of its successor, and ends its stream.
   * After the limit, clients get an error instead.
   */
  void handOver(long limitMillis);

  /** Holds clients in the same way, while a restarted primary hears from its shard. */
  void recover(long limitMillis);

  /** Ends either, unless this node has become a replica meanwhile. */
  void releaseClients();

  /** How much of the stream a primary that has restarted found in its data file. */
  long loadedOffset();

  /** Whether that data was saved at this node's present epoch. */
  boolean hasLoadedThisEpoch();
}
