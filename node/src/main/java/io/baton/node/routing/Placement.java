package io.baton.node.routing;

import io.baton.node.call.Call;
import io.baton.node.call.Demand;
import io.baton.node.data.Holds.Hold;
import org.jspecify.annotations.Nullable;

/**
 * Knows which node serves a call: by its slot in a cluster, and by this node's role outside one.
 */
public sealed interface Placement permits SlotRouter, ReplicaRouter {
  /** The hold that a call must wait for before it can be known where it runs, if any. */
  default @Nullable Hold holdFor(Call call, Demand demand) {
    return null;
  }

  /** Whether a call is passed on, and so needs none of this node's data. */
  default boolean forwards(Call call, Demand demand) {
    return false;
  }

  Route route(Call call, Demand demand);

  /** Whether the keys are plainly this node's, as their primary. */
  boolean isOwn(Demand demand);

  /** Whether a slot is being moved key by key. */
  default boolean isOpen(int slot) {
    return false;
  }
}
