package io.baton.node.role;

import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Scheduler;

/** A hold on every slot, while the node is unsure of its role. In time it turns into an error. */
final class TimedHold {
  private final Hold hold;
  private final Scheduler.Timer limit;

  /** Writes, and reads if so told, wait for at most a limit and then get the error. */
  record Terms(boolean includesReads, long limitMillis, ErrorCode code, String detail) {}

  TimedHold(Holds holds, Scheduler scheduler, Terms terms) {
    hold = holds.place(SlotSet.ALL);
    if (terms.includesReads) {
      hold.includeReads();
    }
    limit = scheduler.schedule(terms.limitMillis, () -> hold.refuseWith(terms.code, terms.detail));
  }

  boolean isRefusing() {
    return hold.refusal() != null;
  }

  Hold hold() {
    return hold;
  }

  void end() {
    limit.cancel();
    hold.release();
  }
}
