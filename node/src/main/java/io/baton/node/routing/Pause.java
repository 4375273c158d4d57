package io.baton.node.routing;

import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import org.jspecify.annotations.Nullable;

/** CLIENT PAUSE. It is a hold on every slot, so no key expires or is evicted meanwhile. */
public final class Pause {
  private final Environment environment;
  private final Holds holds;
  private final Clock clock;
  private @Nullable Hold hold;
  private Scheduler.@Nullable Timer timer;
  private boolean stopsEverything;
  private long endMillis;

  public Pause(Environment environment, Holds holds) {
    this.environment = environment;
    this.holds = holds;
    this.clock = environment.clock();
  }

  /** A pause that is under way can only become longer or stricter. */
  public void begin(long millis, boolean everything) {
    if (millis > millisLeft()) {
      cancelTimer();
      endMillis = clock.millis() + millis;
      timer = environment.scheduler().schedule(millis, this::end);
    }
    if (timer != null) {
      stopsEverything |= everything;
      hold = hold == null ? holds.place(SlotSet.ALL) : hold;
    }
  }

  public void end() {
    cancelTimer();
    stopsEverything = false;
    if (hold != null) {
      hold.release();
      hold = null;
    }
  }

  public boolean isOn() {
    return hold != null;
  }

  public boolean stopsEverything() {
    return stopsEverything;
  }

  public long millisLeft() {
    return hold == null ? 0 : Math.max(0, endMillis - clock.millis());
  }

  /** Replicas go on acknowledging, since a pause is often there to let them catch up. */
  @Nullable Hold holdFor(Connection connection, Demand demand) {
    return hold != null && (stopsEverything || demand.mayReplicate()) && connection.stream() == null
        ? hold
        : null;
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
