package io.baton.node.role;

import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.sync.SyncMode;
import io.baton.runtime.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Holds a synchronous primary's commands while a successor could be serving, or could lack their
 * writes.
 */
final class SyncLease {
  private final SyncMode sync;
  private final Holds holds;
  private final Scheduler scheduler;
  private final Elector elector;
  private @Nullable TimedHold held;
  private String cause = "";

  SyncLease(SyncMode sync, Holds holds, Scheduler scheduler, Elector elector) {
    this.sync = sync;
    this.holds = holds;
    this.scheduler = scheduler;
    this.elector = elector;
  }

  void check() {
    String now = sync.whyNotServing();
    if (!now.equals(cause)) {
      cause = now;
      if (held != null) {
        held.end();
      }
      var terms =
          new TimedHold.Terms(
              /* includesReads= */ sync.isOn(),
              SyncMode.HOLD_MILLIS,
              elector.lapse().code(),
              cause);
      held = cause.isEmpty() ? null : new TimedHold(holds, scheduler, terms);
    }
  }

  boolean isLost() {
    return held != null && held.isRefusing();
  }

  /** The hold that even a read without keys must wait for. */
  @Nullable Hold hold() {
    return held == null || !sync.isOn() ? null : held.hold();
  }
}
