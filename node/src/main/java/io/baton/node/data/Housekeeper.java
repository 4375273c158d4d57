package io.baton.node.data;

import io.baton.node.stats.LatencyEvent;
import io.baton.node.stats.Stats;
import io.baton.runtime.Scheduler;
import io.baton.store.memory.StoreFullException;

/** Deletes expired keys and frees dropped data in short steps, with clients served in between. */
public final class Housekeeper {
  private final Dataset dataset;
  private final Scheduler scheduler;
  private final Stats stats;
  private boolean busy;

  public Housekeeper(Dataset dataset, Scheduler scheduler, Stats stats) {
    this.stats = stats;
    this.dataset = dataset;
    this.scheduler = scheduler;
  }

  public void tick() {
    if (!busy) {
      step();
    }
  }

  private void step() {
    dataset.expiry().readClock();
    busy = false;
    long began = dataset.latency().begin();
    try {
      for (Database database : dataset.databases()) {
        busy |= dataset.expiry().sweep(database);
      }
      busy |= dataset.expiry().sweepFields();
    } catch (StoreFullException e) {
      // Under a view, even deleting takes memory. What has expired stays hidden until the next
      // tick.
      busy = false;
    }
    stats.addExpiryTime(dataset.latency().end(LatencyEvent.EXPIRE_CYCLE, began));
    stats.add(Stats.Counter.EXPIRED_TIME_CAP_REACHED_COUNT, busy ? 1 : 0);
    if (dataset.store().hasGarbage()) {
      dataset.store().reclaim();
      busy |= dataset.store().hasGarbage();
    }
    if (busy) {
      scheduler.schedule(0, this::step);
    }
  }
}
