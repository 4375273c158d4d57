package io.baton.store;

import io.baton.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Brings what a batch of commands will look up into the cache. A look-up is a chain of cache
 * misses, so each link is loaded for all the keys together before the next.
 */
public final class Prefetcher {
  public static final int CAPACITY = 128;

  private final Store store;
  private final Key[] keys = new Key[CAPACITY];
  private final Keyspace[] keyspaces = new Keyspace[CAPACITY];
  private final @Nullable KeyTable[] tables = new KeyTable[CAPACITY];
  private final long[] nodes = new long[CAPACITY];
  private final long[] pages = new long[CAPACITY];
  private final long[] hashes = new long[CAPACITY];
  private final EntryBatch batch = new EntryBatch();
  private int count;

  Prefetcher(Store store) {
    this.store = store;
  }

  /** Adds a key, which must not be set again before {@link #run}. A full batch ignores it. */
  public void add(Keyspace keyspace, Key key) {
    if (count < CAPACITY) {
      keys[count] = key;
      keyspaces[count++] = keyspace;
    }
  }

  /** Loads the batch's buckets and entries, and starts a new batch. */
  public void run() {
    store.checkOpen();
    int found = findPages();
    count = 0;
    batch.clear();
    for (int i = 0; i < found; i++) {
      batch.add(Page.homeAddress(pages[i], hashes[i]));
    }
    batch.touchHeads();
    batch.clear();
    for (int i = 0; i < found; i++) {
      long entry = Page.candidate(pages[i], hashes[i]);
      if (entry != Memory.NULL) {
        batch.add(entry);
      }
    }
    batch.touchWhole();
  }

  /** The loops stay apart and short, so that the processor runs far ahead in each. */
  private int findPages() {
    for (int i = 0; i < count; i++) {
      tables[i] = keyspaces[i].table(keys[i].slot());
    }
    for (int i = 0; i < count; i++) {
      KeyTable table = tables[i];
      nodes[i] = table == null ? Memory.NULL : table.root();
    }
    for (int i = 0; i < count; i++) {
      hashes[i] = store.hash(keys[i]);
    }
    for (boolean deeper = true; deeper; ) {
      deeper = false;
      for (int i = 0; i < count; i++) {
        if (Branch.isBranch(nodes[i])) {
          nodes[i] = Branch.childAt(nodes[i], hashes[i]);
          deeper = true;
        }
      }
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      if (nodes[i] != Memory.NULL) {
        pages[found] = nodes[i];
        hashes[found++] = hashes[i];
      }
    }
    return found;
  }
}
