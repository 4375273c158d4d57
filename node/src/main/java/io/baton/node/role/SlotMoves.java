package io.baton.node.role;

import io.baton.cluster.move.Ledger;

/** A cluster node's slot moves, as a change of its role meets them. */
public interface SlotMoves {
  Ledger ledger();

  /** Whether the data that was loaded was saved at this node's present epoch. */
  boolean isOfThisEpoch();

  /** Runs a task once the cluster file lists the ledger's open jobs. */
  void whenNoted(Runnable task);

  /** This replica leads now. Only one that was in sync knows enough to settle the open jobs. */
  void inherit(boolean wasInSync);

  /** This primary has restarted, and leads on. */
  void resume();

  /** Aborts the jobs that can be aborted, and says whether a successor can take the others. */
  boolean abortAll(String reason);

  /** Writes an epoch into the stream. The task runs once every in-sync replica has it, if ever. */
  void recordEpoch(long epoch, Runnable whenReplicated);

  /** Lists this primary as an in-sync replica of its successor. */
  void admitMyself();
}
