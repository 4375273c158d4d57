package io.baton.node.role;

import io.baton.cluster.model.SafetyRule;
import io.baton.runtime.Dialer;

/** What this package needs from the rest of the node. */
public interface RoleHost {
  /** Tells this run of the process from every other. */
  String runId();

  /** Dials another node's client port, and logs in there. */
  Dialer peerDialer();

  boolean isStopping();

  /** Says that this node has handed over, and waits for its clients to leave before it stops. */
  void draining();

  boolean keeps(SafetyRule rule);
}
