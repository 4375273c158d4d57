package io.baton.node.data;

import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.MAXMEMORY_POLICY;

import io.baton.node.Node;
import io.baton.node.config.Directives;
import io.baton.node.config.EvictionPolicy;
import io.baton.node.stats.Stats;
import io.baton.store.Key;
import io.baton.store.Store;

/**
 * Keeps a primary's data within maxmemory. What frozen views keep alive does not count, since
 * evicting under a view frees nothing and would empty the node.
 */
public final class Evictor {
  private static final Event EVICTED = new Event(Event.Category.EVICTED, "evicted");

  /** The work of one step, in evicted keys. Past it, the rest is done between commands. */
  private static final int STEP_KEYS = 128;

  private static final int RECLAIM_COST_KEYS = 32;

  /** A limit too small for any key refuses the first write too. */
  private static final int SMALLEST_KEY_BYTES = 16;

  /** About what the process takes when it is empty. */
  private static final long JVM_BYTES = 128 << 20;

  private final Node node;
  private final Dataset dataset;
  private final Store store;
  private final EvictionPool pool;
  private final long machineBytes;
  private boolean full;
  private boolean stepScheduled;

  public Evictor(Node node) {
    this.node = node;
    this.dataset = node.dataset();
    this.store = dataset.store();
    this.machineBytes = node.environment().host().process().totalBytes();
    this.pool = new EvictionPool(node.settings(), dataset, node.environment().random());
    node.settings().onChange(MAXMEMORY, this::scheduleStep);
    node.settings().onChange(MAXMEMORY_POLICY, this::scheduleStep);
  }

  /**
   * How many more bytes fit under maxmemory, or else in the machine; negative if the data is over
   * it.
   */
  public long roomBytes() {
    long limit = node.settings().get(MAXMEMORY);
    if (limit == 0) {
      int percent = node.settings().get(Directives.MEMORY_GUARD_PERCENT);
      if (percent == 0) {
        return Long.MAX_VALUE;
      }
      limit = machineBytes / 100 * percent - JVM_BYTES;
    }
    long room = limit - Math.max(store.usedBytes(), SMALLEST_KEY_BYTES);
    return room >= 0 ? room : room + store.retainedBytes();
  }

  /** The error for a command that needs memory when there is no room. */
  public String refusal() {
    return node.settings().get(MAXMEMORY) == 0
        ? "OOM command not allowed when the machine's memory is nearly used up"
            + " (memory-guard-percent)."
        : "OOM command not allowed when used memory > 'maxmemory'.";
  }

  /**
   * Evicts if need be, and returns false if the data is over the limit and nothing can give way.
   * Inside a transaction or script nothing is evicted, and one that has begun to write may finish.
   */
  public boolean makeRoom() {
    if (dataset.propagation().isInAtomic()) {
      return !full || dataset.propagation().hasWrittenInAtomic();
    }
    full = roomBytes() < 0 && !node.replication().isReplica() && !step();
    return !full;
  }

  private boolean step() {
    for (int work = 0; work < STEP_KEYS; work++) {
      if (roomBytes() >= 0) {
        return true;
      }
      if (store.hasGarbage()) {
        store.reclaim();
        work += RECLAIM_COST_KEYS;
      } else if (!(node.isClustered() && node.moves().dropAnImport()) && !evictOne()) {
        return false;
      }
    }
    scheduleStep();
    return true;
  }

  /** Returns whether there is hope: a sample may find no key though there are some. */
  private boolean evictOne() {
    if (node.settings().get(MAXMEMORY_POLICY) == EvictionPolicy.NOEVICTION
        || !pool.hasAnyToOffer()) {
      return false;
    }
    EvictionPool.Candidate victim = pool.takeBest();
    if (victim != null) {
      Database database = victim.database();
      Key key = victim.key();
      database.keyspace().delete(key);
      node.stats().count(Stats.Counter.EVICTED_KEYS);
      dataset.propagation().begin(database.index(), key.slot(), "UNLINK").add(key).emit();
      database.changed(key, EVICTED);
    }
    return true;
  }

  private void scheduleStep() {
    if (!stepScheduled) {
      stepScheduled = true;
      node.environment()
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
