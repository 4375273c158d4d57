package io.baton.node.replication;

/** A replica's feed or the link to a primary, which has taken over a connection's output. */
public interface ReplicationLink {
  void drained();

  void closed();
}
