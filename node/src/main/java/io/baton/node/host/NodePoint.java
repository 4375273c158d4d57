package io.baton.node.host;

import io.baton.runtime.FaultPoint;

/** A node's fault points, beside those of the cluster bus and of slot moves. */
public enum NodePoint implements FaultPoint {
  /** A save of the data file is about to take its snapshot. */
  SAVE_STARTED,
  /** The data file is durable, and no client has been told yet. */
  SAVED,
  SAVE_FAILED,
  /** The cluster file or the group file could not be saved. */
  STATE_FILE_SAVE_FAILED,
  /** The first of a run of failed writes to the append-only file. */
  AOF_WRITE_FAILED,
  AOF_REWRITTEN,
  AOF_REWRITE_FAILED,
  /** At start-up, the node begins to compare its append-only file with a newer data file. */
  COMPARING_FILES,
  /** A primary has accepted a replica that needs a full sync. */
  FULL_SYNC_QUEUED,
  /** A replica has dropped its old data for a full sync. */
  OLD_DATA_DROPPED,

  /** A replica has lost or could not open its link, for a new reason. */
  PRIMARY_LINK_FAILED,
  /** A move's source takes writes again after a failed handover. */
  HANDOVER_ROLLED_BACK,
  /** In a switchover, a primary is about to ask its target to lead. */
  ASKING_TO_TAKE_OVER,
  /** In a switchover, the target is about to lead. */
  TAKING_OVER,
  /** A member has become its group's primary, and has not yet saved that. */
  LEADING_GROUP,
  /** A replica's link has come up. */
  PRIMARY_LINK_UP,
  /** A primary is about to hold its clients, because nobody has renewed its lease. */
  LEASE_LAPSED,
  /** A node is about to ask its elector for a change of the in-sync set, or for the set. */
  PROPOSING_IN_SYNC_SET,
  /** It has learnt that its change is on record. */
  IN_SYNC_SET_RECORDED,
  /** A plain primary that has restarted is about to copy a replica. */
  TAKING_DATA_BACK,
  SHUTTING_DOWN,
  /** The node has shut down. Its host announces this. */
  EXITING
}
