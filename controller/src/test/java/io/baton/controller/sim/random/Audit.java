package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;

/** Hears what clients sent and were told, and which faults could excuse it. */
interface Audit {
  void sent(Operation operation);

  void ended(Operation operation);

  void crashed(SimNode node);

  void cutClientsOf(SimNode node);

  void disturbedFor(long millis);
}
