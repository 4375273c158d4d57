package io.baton.node.data;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.store.Keyspace;
import io.baton.store.SlotFunction;
import io.baton.store.Store;
import java.util.List;
import java.util.stream.IntStream;

/** All of a node's data. */
public final class Dataset implements SlotFunction, AutoCloseable {
  private static final int RECLAIM_STEPS_PER_READ = 16;

  private final Store store;
  private final Pacing pacing;
  private final MemoryBudget memory;
  private final int slotCount;
  private final Propagation propagation = new Propagation();
  private final Changes changes = new Changes();
  private final Holds holds;
  private final Expiry expiry;
  private final Usage usage;
  private final List<Database> databases;
  private final List<Database> replayed;
  private final Database hidden;
  private long replayedChanges;
  private boolean loading = true;
  private boolean reloading;

  public Dataset(Settings settings, Environment environment, Stats stats) {
    boolean clustered = settings.get(Directives.CLUSTER_ENABLED);
    store = new Store(environment.random().nextLong(), environment.random().nextLong());
    memory = new MemoryBudget(settings, environment.host().memory(), store);
    store.setHeapCheck(memory::fitsOnHeap);
    new Thresholds(settings, store).follow();
    slotCount = clustered ? KeySlot.COUNT : 1;
    holds = new Holds(environment.scheduler(), environment.clock());
    expiry = new Expiry(environment.clock(), holds, propagation, stats);
    expiry.readClock();
    usage = new Usage(settings, expiry, environment.random());
    store.setUsageRule(usage);
    databases =
        IntStream.range(0, clustered ? 1 : settings.get(Directives.DATABASES))
            .mapToObj(
                index -> new Database(index, store.newKeyspace(slotCount), expiry, changes, stats))
            .toList();
    for (Database database : databases) {
      database.keyspace().whenKeyIsAdded(key -> changes.noticed(database.index(), key, Event.NEW));
    }
    replayed =
        databases.stream()
            .map(d -> new Database(d.index(), d.keyspace(), null, changes, stats))
            .toList();
    pacing = new Pacing(environment.clock(), environment.scheduler(), stats::dataCommands);
    hidden = new Database(0, store.newKeyspace(slotCount), null, new Changes(), stats);
  }

  /** Whether the node has yet to finish reading its files, or a snapshot that replaces its data. */
  public boolean isLoading() {
    return loading || reloading;
  }

  /** Says whether a full sync is loading, with the old data gone. */
  public void setReloading(boolean now) {
    reloading = now;
  }

  public void finishLoading() {
    loading = false;
  }

  /**
   * Frees far more garbage than one read from a link can make, for a loader that must not outrun
   * the housekeeper. Returns whether any is left.
   */
  public boolean reclaimAhead() {
    for (int i = 0; i < RECLAIM_STEPS_PER_READ && store.hasGarbage(); i++) {
      store.reclaim();
    }
    return store.hasGarbage();
  }

  public Store store() {
    return store;
  }

  public MemoryBudget memory() {
    return memory;
  }

  public Propagation propagation() {
    return propagation;
  }

  public Changes changes() {
    return changes;
  }

  public Holds holds() {
    return holds;
  }

  public Usage usage() {
    return usage;
  }

  public Expiry expiry() {
    return expiry;
  }

  /** The databases as clients see them. */
  public List<Database> databases() {
    return databases;
  }

  /** The same databases as a primary's stream sees them. */
  public List<Database> databasesForReplay() {
    return replayed;
  }

  /**
   * The slots that no client may see: those staged for a move to this shard, and those released by
   * a move from it that may yet come back.
   */
  public Database hidden() {
    return hidden;
  }

  /** A standalone node keeps each database in slot 0. */
  public boolean hasSlots() {
    return slotCount > 1;
  }

  @Override
  public int slotOf(byte[] bytes, int offset, int length) {
    return hasSlots() ? KeySlot.of(bytes, offset, length) : 0;
  }

  /** How many changes the data has had, made here or replayed. */
  public long changeCount() {
    return propagation.writeCount() + replayedChanges;
  }

  public void countReplayedChange() {
    replayedChanges++;
  }

  public Pacing pacing() {
    return pacing;
  }

  public Keyspace newKeyspace() {
    return store.newKeyspace(slotCount);
  }

  /** Gives {@code to} the content of {@code from}, which is left empty. No key is copied. */
  public void transfer(Keyspace from, Keyspace to) {
    from.moveSlots(0, slotCount - 1, to);
  }

  /** Empties a database. Hidden slots belong to the first, and flushed data must never return. */
  public void flush(Database database) {
    database.keyspace().clear();
    if (database.index() == 0) {
      hidden.keyspace().clear();
    }
    database.replaced(SlotSet.ALL);
  }

  @Override
  public void close() {
    store.close();
  }
}
