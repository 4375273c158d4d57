package io.baton.node.sync;

import io.baton.node.replication.Replica;
import io.baton.protocol.peer.InSyncSet;
import java.util.function.Consumer;

/** What synchronous mode needs from the voters on the bus, or from a group's controller. */
public interface SyncElector {
  /** The ID of this node's shard or group, or empty if it is in none. */
  String scope();

  /** Why the shard cannot become synchronous, or empty. */
  String refusal();

  /** Whether this node is a primary, and past its recovery from a restart. */
  boolean leads();

  /** Whether a planned switch is under way here. */
  boolean isSwitching();

  /** Whether this node may ask to lead. */
  boolean mayStand();

  /** Whether the primary counts as failed, for its silence. */
  boolean hasPrimaryFailed();

  /** How many other replicas should get their chance first. */
  int rank();

  /** Says that this replica has lost its primary, and may soon ask for its rank. */
  void orphaned();

  /** Whether a replica belongs to the shard, so that it could be elected. */
  boolean mayJoin(Replica replica);

  /** The latest set that the elector has mentioned. It is no proof of what is on record. */
  InSyncSet hint();

  /** Asks for a change, and tries until the listener can be told what is on record afterwards. */
  void propose(InSyncSet proposal, Consumer<InSyncSet> onOutcome);

  /** The listener hears nothing more, but the proposal may still take effect. */
  void withdraw();

  /** Says that this node has become the set's leader, or is no longer that. */
  void leadChanged();
}
