package io.baton.node.role;

import io.baton.node.replication.Replica;
import io.baton.protocol.resp.ErrorCode;

/** Whoever may choose another primary: the voters on the cluster bus, or a group's controller. */
public interface Elector {
  /** Why the lease has lapsed, and what clients then meet: a hold, and in time an error. */
  record Lapse(String cause, boolean stopsReads, long holdMillis, ErrorCode code, String detail) {}

  /** Whether there is an elector at all. A plain pair has none. */
  boolean isPresent();

  /** Whether a successor could have been chosen without this node's knowing. */
  boolean hasLeaseLapsed();

  Lapse lapse();

  /** Whether a replica could take over from this primary. */
  boolean isCandidate(Replica replica);

  /** How long a planned switch to a replica that has caught up may take. */
  long handoverMillis();

  /** Begins or continues a planned switch, and says whether one is under way. */
  boolean handOver();

  /** Whether this node has stepped down, but its successor has yet to confirm. */
  boolean awaitsConfirmation();

  /** Stops asking for a switch. One that is past the point of no return goes on. */
  void stopHandingOver();
}
