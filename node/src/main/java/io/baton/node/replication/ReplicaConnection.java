package io.baton.node.replication;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;

/** The client's connection on which a replica asks for the stream. */
public interface ReplicaConnection {
  Endpoint remote();

  ReplicaLabels replicaLabels();

  long receivedBytes();

  /** Gives the output away. Commands still run, but their replies are dropped. */
  Link streamTo(ReplicationLink stream);

  void close();
}
