package io.baton.node.host;

import io.baton.runtime.FaultPoints;

/** Whatever runs a node. */
public interface Host extends FaultPoints {
  /** The node has loaded its data and serves. */
  void serving();

  /** Whether the process has loaded and compiled the code of moves and failovers, or never will. */
  boolean isWarm();

  /** The node cannot start. The cause is one line. */
  void failed(String cause);

  /** The node has shut down, and may be closed once this call has returned. */
  void stopped();

  ProcessFacts process();

  MemoryGauge memory();

  /** Random bytes that are fit for a secret. */
  byte[] unguessableBytes(int count);
}
