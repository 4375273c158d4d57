package io.baton.node.data;

import static io.baton.node.config.Directives.ACTIVEDEFRAG;
import static io.baton.node.config.Directives.ACTIVE_DEFRAG_IGNORE_BYTES;
import static io.baton.node.config.Directives.ACTIVE_DEFRAG_THRESHOLD_LOWER;

import io.baton.node.config.Settings;
import io.baton.node.stats.LatencyEvent;
import io.baton.runtime.Scheduler;
import io.baton.store.Defragmenter;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Decides when memory is worth defragmenting, and gives that about a tenth of the time. If writes
 * take new slabs meanwhile, they pay for each with further steps, so that they cannot outrun it.
 */
public final class Defragmentation {
  private static final long REST_MILLIS = 2;

  /**
   * At this price, a pass over the smallest keys is done before the store has grown by a thirtieth.
   */
  private static final long GROWTH_BYTES_PER_STEP = 8 << 10;

  private static final int MAX_STEPS_AT_ONCE = 8;

  /** When writes are about to be refused, this much is worth a pass, or a hundredth of the data. */
  private static final long URGENT_BYTES = 4 << 20;

  private final Settings settings;
  private final Scheduler scheduler;
  private final Dataset dataset;
  private final BooleanSupplier isReceivingValues;
  private final Store store;
  private final List<Keyspace> keyspaces;
  private final Defragmenter defragmenter;
  private boolean busy;

  /** The most that the store has held from the system during this pass. */
  private long peakBytes;

  private long owedSteps;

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
    this.keyspaces = dataset.databases().stream().map(Database::keyspace).toList();
    this.defragmenter = new Defragmenter(store);
  }

  public Defragmenter.Totals totals() {
    return defragmenter.totals();
  }

  public boolean isRunning() {
    return defragmenter.isPassing();
  }

  public void tick() {

    if (settings.get(ACTIVEDEFRAG) && !isRunning()) {
      defragmenter.startAbove(toleratedBytes());
      peakBytes = store.reservedBytes();
      owedSteps = 0;
    }

    if (!busy) {
      step();
    }
  }

  private long toleratedBytes() {
    long hundredth = store.usedBytes() / 100;
    long configured =
        Math.max(
            hundredth * settings.get(ACTIVE_DEFRAG_THRESHOLD_LOWER),
            settings.get(ACTIVE_DEFRAG_IGNORE_BYTES));
    long roomBytes = dataset.memory().dataLimitBytes() - store.usedBytes();
    return Math.min(configured, Math.max(roomBytes / 2, Math.max(hundredth, URGENT_BYTES)));
  }

  private void step() {
    long grownBytes = Math.max(0, store.reservedBytes() - peakBytes);
    peakBytes += grownBytes;
    // What a move or a sync brings lies in full slabs, so it owes nothing.
    boolean paused = isReceivingValues.getAsBoolean();
    owedSteps = paused ? 0 : owedSteps + grownBytes / GROWTH_BYTES_PER_STEP;
    long began = dataset.latency().begin();
    busy = isRunning() && !paused && takeStep();
    for (int i = 1; busy && owedSteps > 0 && i < MAX_STEPS_AT_ONCE; i++, owedSteps--) {
      busy = takeStep();
    }

    dataset.latency().end(LatencyEvent.ACTIVE_DEFRAG_CYCLE, began);
    if (busy) {
      if (owedSteps > 0) {
        // Steps that writes owe are not paced, or memory would grow while they rest.
        scheduler.schedule(0, this::step);
      } else {
        dataset.pacing().schedule(REST_MILLIS, this::step);
      }
    }
  }

  /** Blocks cannot move while garbage waits, and under eviction some always does. */
  private boolean takeStep() {
    if (store.hasGarbage()) {
      store.reclaim();
    }
    return defragmenter.step(keyspaces) || (isRunning() && store.hasGarbage());
  }
}
