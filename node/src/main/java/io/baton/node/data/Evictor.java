package io.baton.node.data;

import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.MAXMEMORY_POLICY;

import io.baton.node.config.Directives;
import io.baton.node.config.EvictionPolicy;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.LatencyEvent;
import io.baton.node.stats.Stats;
import io.baton.store.Key;
import io.baton.store.Store;
import io.baton.store.memory.StoreFullException;
import java.util.function.BooleanSupplier;

/**
 * Keeps a primary's data within maxmemory, and within what the process may take. What frozen views
 * keep alive does not count, since evicting under a view frees nothing and would empty the node.
 */
public final class Evictor {

  /** The work of one step, in evicted keys. Past it, the rest is done between commands. */
  private static final int STEP_KEYS = 128;

  /** More than a frame of a move can bring, so that eviction keeps pace with it. */
  private static final int IMPORT_STEP_KEYS = 4096;

  private static final int RECLAIM_COST_KEYS = 32;

  /** Enough to free the longest string, so that another can take its place at once. */
  private static final int MAX_RECLAIM_STEPS = 64;

  /** A limit too small for any key refuses the first write too. */
  private static final int SMALLEST_KEY_BYTES = 16;

  /**
   * Near the process's limit, a cache leaves this share of its room to the unused part of slabs.
   */
  private static final int FRAGMENTATION_PERCENT = 10;

  /** This much of the unused part of slabs is taken to be of use to any write. */
  private static final long REUSABLE_BYTES = 8 << 20;

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final BooleanSupplier dropAnImport;
  private final Dataset dataset;
  private final Store store;
  private final EvictionPool pool;
  private final MemoryBudget memory;
  private boolean full;
  private boolean stepScheduled;

  /**
   * @param dropAnImport frees the staged keys of one slot move, and says whether there was one
   */
  public Evictor(
      Settings settings,
      Environment environment,
      Stats stats,
      Dataset dataset,
      BooleanSupplier dropAnImport) {
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.dropAnImport = dropAnImport;
    this.dataset = dataset;
    this.store = dataset.store();
    this.memory = dataset.memory();
    this.pool = new EvictionPool(settings, dataset, environment.random());
    settings.onChange(MAXMEMORY, this::scheduleStep);
    settings.onChange(Directives.IMPORT_MODE, this::scheduleStep);
    settings.onChange(MAXMEMORY_POLICY, this::scheduleStep);
  }

  /** How many more bytes of data fit; negative if the data is over a limit. */
  public long roomBytes() {
    long room = Math.min(maxmemoryRoomBytes(), cacheRoomBytes());
    return Math.min(room >= 0 ? room : room + store.retainedBytes(), processRoomBytes());
  }

  /** About how many bytes the policy could free, if its keys are of average size. */
  public long evictableBytes() {
    if (neverEvicts()) {
      return 0;
    }
    long stagedBytes = dataset.hidden().stream().mapToLong(each -> each.keyspace().bytes()).sum();

    return (long)
        ((store.usedBytes() - store.retainedBytes() - stagedBytes) * pool.qualifyingShare());
  }

  /**
   * Evicts for the keys that a slot move has just staged, and returns false if the data is over the
   * limit and nothing can give way.
   */
  public boolean makeRoomForImport() {
    dataset.expiry().readClock();
    return step(IMPORT_STEP_KEYS);
  }

  /** Whether this many more bytes fit, or would once the policy has evicted for them. */
  public boolean couldMakeRoomFor(long bytes) {
    for (int i = 0; i < MAX_RECLAIM_STEPS && bytes > roomBytes() && store.hasGarbage(); i++) {
      store.reclaim();
    }
    return bytes <= roomBytes() || bytes - evictableBytes() <= roomBytes();
  }

  /** Whether commands that need memory are refused. */
  public boolean isFull() {
    return roomBytes() < 0 && (full || neverEvicts());
  }

  /** What to tell a command that needs memory when there is no room. */
  public String refusal() {
    return maxmemoryRoomBytes() + store.retainedBytes() >= 0
        ? MemoryBudget.REFUSAL
        : "command not allowed when used memory > 'maxmemory'.";
  }

  /**
   * Evicts if need be, and returns false if the data is over the limit and nothing can give way.
   * Inside a transaction or script nothing is evicted, and one that has begun to write may finish.
   */
  public boolean makeRoom() {
    if (dataset.propagation().isInAtomic()) {
      return !full || dataset.propagation().hasWrittenInAtomic();
    }
    full = roomBytes() < 0 && keepsLimit() && !evictOrDropImports();
    return !full;
  }

  /** A replica's writes come by its stream, which does not ask for room. */
  public void tick() {
    if (!settings.get(Directives.REPLICA_IGNORE_MAXMEMORY) && roomBytes() < 0) {
      scheduleStep();
    }
  }

  private boolean keepsLimit() {
    return dataset.expiry().isDeleting()
        || !(settings.get(Directives.REPLICA_IGNORE_MAXMEMORY) || dataset.isLoading());
  }

  private boolean neverEvicts() {
    return settings.get(MAXMEMORY_POLICY) == EvictionPolicy.NOEVICTION
        || settings.get(Directives.IMPORT_MODE);
  }

  private long maxmemoryRoomBytes() {
    long limit = settings.get(MAXMEMORY);
    return limit == 0
        ? Long.MAX_VALUE
        : limit - Math.max(memory.countedBytes(), SMALLEST_KEY_BYTES);
  }

  /**
   * Evicting frees blocks rather than slabs, so it must begin before the slabs reach their limit.
   */
  private long cacheRoomBytes() {
    return neverEvicts()
        ? Long.MAX_VALUE
        : memory.cacheLimitBytes() / 100 * (100 - FRAGMENTATION_PERCENT) - store.usedBytes();
  }

  private long processRoomBytes() {
    return memory.dataLimitBytes()
        - Math.max(store.usedBytes(), store.reservedBytes() - REUSABLE_BYTES);
  }

  /** Whether evicting would help. If only views or fragmentation are in the way, it would not. */
  private boolean hasTooMuchData() {
    return Math.min(maxmemoryRoomBytes(), cacheRoomBytes()) < -store.retainedBytes();
  }

  private boolean evictOrDropImports() {
    long began = dataset.latency().begin();
    boolean hasRoom = step(STEP_KEYS);
    while (!hasRoom && dropAnImport.getAsBoolean()) {
      hasRoom = step(STEP_KEYS);
    }
    dataset.latency().end(LatencyEvent.EVICTION_CYCLE, began);
    return hasRoom;
  }

  private boolean step(int maxKeys) {
    for (int work = 0; work < maxKeys; work++) {
      if (roomBytes() >= 0) {
        return true;
      }
      if (store.hasGarbage()) {
        store.reclaim();
        work += RECLAIM_COST_KEYS;
      } else if (!hasTooMuchData() || !evictOne()) {
        return false;
      }
    }
    scheduleStep();
    return true;
  }

  /** Returns whether there is hope: a sample may find no key though there are some. */
  private boolean evictOne() {
    if (neverEvicts() || !pool.hasAnyToOffer()) {
      return false;
    }
    EvictionPool.Candidate victim = pool.takeBest();
    if (victim != null) {
      Database database = victim.database();
      Key key = victim.key();
      try {
        database.keyspace().delete(key);
      } catch (StoreFullException e) {
        // Under a view, even deleting takes memory.
        return false;
      }
      stats.count(Stats.Counter.EVICTED_KEYS);
      dataset.noteEviction();
      dataset.propagation().begin(database.index(), key.slot(), "UNLINK").add(key).emit();
      database.changed(key, Event.EVICTED);
    }
    return true;
  }

  private void scheduleStep() {
    if (!stepScheduled) {
      stepScheduled = true;
      environment
          .scheduler()
          .schedule(
              1,
              () -> {
                stepScheduled = false;
                dataset.expiry().readClock();
                makeRoom();
              });
    }
  }
}
