package io.baton.node.data;

import static io.baton.node.config.Directives.ACTIVEDEFRAG;
import static io.baton.node.config.Directives.ACTIVE_DEFRAG_IGNORE_BYTES;
import static io.baton.node.config.Directives.ACTIVE_DEFRAG_THRESHOLD_LOWER;

import io.baton.node.config.Settings;
import io.baton.runtime.Scheduler;
import io.baton.store.Defragmenter;
import io.baton.store.Store;
import java.util.function.BooleanSupplier;

/** Decides when memory is worth defragmenting, and gives that about a tenth of the time. */
public final class Defragmentation {
  private static final long REST_MILLIS = 2;

  private final Settings settings;
  private final Scheduler scheduler;
  private final Dataset dataset;
  private final BooleanSupplier isReceivingValues;
  private final Store store;
  private final Defragmenter defragmenter;
  private boolean busy;

  /**
   * @param isReceivingValues whether a value may be open, as one is between the pieces that it
   *     arrives in
   */
  public Defragmentation(
      Settings settings, Scheduler scheduler, Dataset dataset, BooleanSupplier isReceivingValues) {
    this.settings = settings;
    this.scheduler = scheduler;
    this.dataset = dataset;
    this.isReceivingValues = isReceivingValues;
    this.store = dataset.store();
    this.defragmenter = new Defragmenter(store);
  }

  public boolean isRunning() {
    return defragmenter.isPassing();
  }

  public void tick() {

    if (settings.get(ACTIVEDEFRAG)) {
      long share = store.usedBytes() / 100 * settings.get(ACTIVE_DEFRAG_THRESHOLD_LOWER);
      defragmenter.startAbove(Math.max(share, settings.get(ACTIVE_DEFRAG_IGNORE_BYTES)));
    }
    if (!busy) {
      step();
    }
  }

  private void step() {
    busy =
        defragmenter.isPassing()
            && !isReceivingValues.getAsBoolean()
            && defragmenter.step(dataset.databases().stream().map(Database::keyspace).toList());
    if (busy) {
      scheduler.schedule(REST_MILLIS, this::step);
    }
  }
}
