package io.baton.cluster.model;

import io.baton.runtime.FaultPoint;

/** The fault points of a failover in a cluster. Those of a slot move are its records. */
public enum FailoverPoint implements FaultPoint {
  /** A primary has chosen the replica that it will ask to take over. */
  TARGET_NOMINATED,
  /** A replica has asked for votes, without waiting for its primary's consent. */
  ELECTION_STARTED,
  /** A replica has asked for votes for a manual failover that loses nothing. */
  PLANNED_ELECTION_STARTED,
  /** A vote is in the cluster file, and is about to be sent. */
  VOTE_SAVED,
  /** A primary holds its clients and has ended its stream, for a manual failover. */
  CLIENTS_HELD,
  /** A replica that is not in sync is about to be promoted. */
  PROMOTING_OUT_OF_SYNC,
  /** A replica has become the primary, and has not yet told anyone. */
  PROMOTED,
  /** This node has taken a new primary. */
  BECAME_REPLICA,
  /** A primary is about to serve the data that it loaded. */
  RESUMED_AFTER_RESTART
}
