package io.baton.node.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.LatencyEvent;
import io.baton.node.stats.LatencyMonitor;
import io.baton.node.stats.Stats;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.store.Keyspace;
import io.baton.store.SlotFunction;
import io.baton.store.Store;
import io.baton.store.rdb.RdbException;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All of a node's data. */
public final class Dataset implements SlotFunction, AutoCloseable {
  private static final int RECLAIM_STEPS_PER_READ = 16;

  private final Store store;
  private final Pacing pacing;
  private final MemoryBudget memory;
  private final int slotCount;
  private final Propagation propagation = new Propagation();
  private final Changes changes = new Changes();
  private final LatencyMonitor latency;
  private final Holds holds;
  private final Expiry expiry;
  private final Usage usage;
  private final List<Database> databases;
  private final List<Database> replayed;
  private final List<Database> hidden;
  private final DatabaseLayout layout;
  private final SlotDatabases bySlot;
  private long replayedChanges;
  private long loadedKeys;
  private boolean loading = true;
  private boolean reloading;
  private boolean evictedAsReplica;

  public Dataset(Settings settings, Environment environment, Stats stats) {
    boolean clustered = settings.get(Directives.CLUSTER_ENABLED);
    String seed = settings.get(Directives.HASH_SEED);
    store =
        seed.isEmpty()
            ? new Store(environment.random().nextLong(), environment.random().nextLong())
            : seededStore(seed);
    memory = new MemoryBudget(settings, environment.host().memory(), store);
    store.setHeapCheck(memory::fitsOnHeap);
    new Thresholds(settings, store).follow();
    slotCount = clustered ? KeySlot.COUNT : 1;
    latency = new LatencyMonitor(settings, environment.clock(), environment.host());
    holds =
        new Holds(
            environment.scheduler(),
            environment.clock(),
            nanos -> latency.record(LatencyEvent.HOLD, nanos));
    expiry = new Expiry(environment.clock(), holds, propagation, stats);
    expiry.readClock();
    expiry.countImporters(settings.get(Directives.IMPORT_MODE) ? 1 : 0);
    settings.onChange(
        Directives.IMPORT_MODE,
        () -> expiry.countImporters(settings.get(Directives.IMPORT_MODE) ? 1 : -1));
    usage = new Usage(settings, expiry, environment.random());
    store.setUsageRule(usage);
    int sharded = clustered ? settings.get(Directives.CLUSTER_DATABASES) : 0;
    int count = Math.max(sharded, settings.get(Directives.DATABASES));
    layout = clustered ? new DatabaseLayout(sharded) : DatabaseLayout.NONE_WHOLE;
    databases = newDatabases(count, _ -> newKeyspace(), expiry, changes, stats);
    bySlot = new SlotDatabases(databases);
    for (Database database : databases) {
      database.keyspace().whenKeyIsAdded(key -> changes.noticed(database.index(), key, Event.NEW));
    }
    replayed = newDatabases(count, index -> databases.get(index).keyspace(), null, changes, stats);
    pacing = new Pacing(environment.clock(), environment.scheduler(), stats::dataCommands);
    hidden = newDatabases(count, _ -> newKeyspace(), null, new Changes(), stats);
  }

  private List<Database> newDatabases(
      int count,
      IntFunction<Keyspace> keyspaces,
      @Nullable Expiry expiring,
      Changes told,
      Stats stats) {
    return IntStream.range(0, count)
        .mapToObj(
            index ->
                new Database(
                    index, slotOfAll(index), keyspaces.apply(index), expiring, told, stats))
        .toList();
  }

  private int slotOfAll(int database) {
    if (layout.isWhole(database)) {
      return DatabaseLayout.slotOfWhole(database);
    }
    return hasSlots() ? Database.SHARDED : 0;
  }

  /** Whether the node has yet to finish reading its files, or a snapshot that replaces its data. */
  public boolean isLoading() {
    return loading || reloading;
  }

  /** Says whether a full sync is loading, with the old data gone. */
  public void setReloading(boolean now) {
    reloading = now;
  }

  public void snapshotInstalled() {
    loadedKeys = bySlot.keyCount();
  }

  /** The keys of the latest snapshot that was loaded. */
  public long loadedKeys() {
    return loadedKeys;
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

  public DatabaseLayout layout() {
    return layout;
  }

  public SlotDatabases bySlot() {
    return bySlot;
  }

  /** The same databases as a primary's stream sees them. */
  public List<Database> databasesForReplay() {
    return replayed;
  }

  /**
   * The slots that no client may see: those staged for a move to this shard, and those released by
   * a move from it that may yet come back. Each database has its own.
   */
  public List<Database> hidden() {
    return hidden;
  }

  /**
   * The index of a database whose keys come from elsewhere, where it was whole or not.
   *
   * @throws RdbException if this node lacks it, or would give its keys other slots
   */
  public int matching(long index, boolean whole) throws RdbException {
    if (index < 0 || index >= databases.size()) {
      throw new RdbException(
          "it uses database " + index + ", and this node's last is " + (databases.size() - 1));
    }
    if (whole != layout.isWhole(index)) {
      throw new RdbException(
          "its database %d is %s, which does not fit this node's cluster-databases %d"
              .formatted(index, whole ? "whole" : "sharded", layout.sharded()));
    }
    return (int) index;
  }

  /** A standalone node keeps each database in slot 0. */
  public boolean hasSlots() {
    return slotCount > 1;
  }

  /** The slot of a shard channel, or of a key in database 0. */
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

  public LatencyMonitor latency() {
    return latency;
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

  /** Empties a database, and its hidden slots, since flushed data must never return. */
  public void flush(Database database) {
    database.keyspace().clear();
    hidden.get(database.index()).keyspace().clear();
    database.replaced(SlotSet.ALL);
  }

  @Override
  public void close() {
    store.close();
  }

  /**
   * Whether it has evicted keys that a primary still has, and whose writes may therefore fail here.
   */
  public boolean hasEvictedAsReplica() {
    return evictedAsReplica;
  }

  void noteEviction() {
    evictedAsReplica |= !expiry.isDeleting();
  }

  private static Store seededStore(String seed) {
    UUID digest = UUID.nameUUIDFromBytes(seed.getBytes(UTF_8));
    return new Store(digest.getMostSignificantBits(), digest.getLeastSignificantBits());
  }
}
