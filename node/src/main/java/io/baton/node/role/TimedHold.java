package io.baton.node.role;

import io.baton.node.Node;
import io.baton.node.data.Holds.Hold;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Scheduler;

/** A hold on every slot, while the node is unsure of its role. In time it turns into an error. */
public final class TimedHold {
  private final Hold hold;
  private final Scheduler.Timer limit;

  public TimedHold(Node node, boolean includeReads, long limitMillis, String error) {
    hold = node.dataset().holds().place(SlotSet.ALL);
    if (includeReads) {
      hold.includeReads();
    }
    limit = node.environment().scheduler().schedule(limitMillis, () -> hold.refuseWith(error));
  }

  boolean isRefusing() {
    return hold.refusal() != null;
  }

  public Hold hold() {
    return hold;
  }

  public void end() {
    limit.cancel();
    hold.release();
  }
}
