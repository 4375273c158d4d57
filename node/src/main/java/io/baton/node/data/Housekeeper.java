package io.baton.node.data;

import io.baton.runtime.Scheduler;
import io.baton.store.memory.StoreFullException;

/** Deletes expired keys and frees dropped data in short steps, with clients served in between. */
public final class Housekeeper {
  private final Dataset dataset;
  private final Scheduler scheduler;
  private boolean busy;

  public Housekeeper(Dataset dataset, Scheduler scheduler) {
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
    if (dataset.store().hasGarbage()) {
      dataset.store().reclaim();
      busy |= dataset.store().hasGarbage();
    }
    if (busy) {
      scheduler.schedule(0, this::step);
    }
  }
}
