package io.baton.cluster.membership;

import io.baton.cluster.link.BusSecurity;
import io.baton.protocol.SlotSet;
import io.baton.runtime.FaultPoints;
import org.jspecify.annotations.Nullable;

/** What the bus needs from the node that it runs in. */
public interface ClusterHost extends FaultPoints {
  FailoverHost failover();

  BusSecurity security();

  long nodeTimeoutMillis();

  /**
   * How long a forgotten member is kept out, for every node to hear of it and stop gossiping about
   * it.
   */
  default long banSeconds() {
    return 60;
  }

  /** How many bytes of published messages may wait on a link, or 0 for the bus's own limit. */
  default long linkQueueBytes() {
    return 0;
  }

  long replicationOffset();

  /**
   * Whether a proxy listens for keyspace events here, and may not yet do so on a member. It would
   * miss those of the keys that the member is given.
   */
  default boolean awaitsListenersOn(Member member) {
    return false;
  }

  /** Whether the bus may raise this node's epoch now. What it must put off, it does later. */
  boolean mayChangeEpoch();

  /** Replaces the cluster file in the background, trying until it succeeds. */
  void saveClusterFile(String text, Runnable whenDurable);

  /** Another node has said itself that it serves these slots, at a higher epoch. */
  void slotsLost(SlotSet slots);

  /** This node's primary, or its address, changed. A replica also hears this when it starts. */
  void primaryChanged(@Nullable Member primary);

  /** A client of another node has published a message. */
  void published(boolean sharded, byte[] channel, byte[] payload);
}
