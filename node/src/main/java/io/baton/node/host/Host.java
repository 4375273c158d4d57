package io.baton.node.host;

import io.baton.runtime.FaultPoints;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  /** Called on the node's thread. */
  default ThreadFacts thread() {
    return new ThreadFacts(0, 0, 0, 0, 0, 0);
  }

  default List<CertificateFacts> certificates() {
    return List.of();
  }

  /** Null while they are not known. The first call may start to find out. */
  default @Nullable JvmPauses pauses() {
    return null;
  }

  /** Random bytes that are fit for a secret. */
  byte[] unguessableBytes(int count);
}
