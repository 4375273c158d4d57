package io.baton.node.replication;

import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.rdb.RdbException;

/** One way for a primary's snapshot to take the place of a replica's data. */
sealed interface Intake permits SocketIntake, DiskIntake {
  /** Consumes what it can, and returns true once the snapshot is the node's data. */
  boolean read(InputBuffer input) throws ProtocolException, RdbException;

  /** Says that the link has closed. */
  void linkClosed();
}
