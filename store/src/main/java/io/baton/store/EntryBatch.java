package io.baton.store;

import io.baton.store.memory.Internal;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;

/**
 * Entries that are about to be read. Java has no prefetch instruction, but a tight loop of loads
 * that do not depend on one another has the same effect: their cache misses overlap.
 */
@Internal
public final class EntryBatch {
  /** Enough entries to hide the latency, and few enough to stay in the first cache. */
  public static final int GOOD_SIZE = 64;

  private static final int CACHE_LINE = 64;

  /** Beyond this, the processor's own prefetcher has noticed a sequential read. */
  private static final int MAX_TOUCHED_BYTES = 512;

  private final LongStack entries = new LongStack();

  /** What was loaded goes here, or the compiler would drop the loads. */
  private long loaded;

  public int size() {
    return entries.size();
  }

  public long get(int index) {
    return entries.get(index);
  }

  public void add(long entry) {
    entries.push(entry);
  }

  void set(int index, long entry) {
    entries.set(index, entry);
  }

  public void clear() {
    entries.clear();
  }

  /** Brings the first cache line at each address into the cache. */
  void touchHeads() {
    long sum = loaded;
    for (int i = 0; i < entries.size(); i++) {
      sum += Memory.getByte(entries.get(i));
    }
    loaded = sum;
  }

  /** Brings each entry's key and value into the cache. */
  void touchWhole() {
    touchHeads();
    touchTails();
  }

  /** The same, once their first lines are there. */
  void touchTails() {
    long sum = loaded;
    for (int i = 0; i < entries.size(); i++) {
      long entry = entries.get(i);
      int last = Math.min(EntryBlock.size(entry), MAX_TOUCHED_BYTES) - 1;
      for (int offset = last; offset > 0; offset -= CACHE_LINE) {
        sum += Memory.getByte(entry + offset);
      }
    }
    loaded = sum;
  }
}
