package io.baton.store;

/**
 * Brings what a batch of commands will look up into the cache. A look-up is a chain of cache
 * misses, so each link is loaded for all the keys together before the next.
 */
public final class Prefetcher {
  public static final int CAPACITY = 128;

  private final Store store;
  private final Key[] keys = new Key[CAPACITY];
  private final HashTable[] tables = new HashTable[CAPACITY];
  private final Page[] pages = new Page[CAPACITY];
  private final long[] hashes = new long[CAPACITY];
  private final EntryBatch batch = new EntryBatch();
  private int count;

  Prefetcher(Store store) {
    this.store = store;
  }

  /** Adds a key, which must not be set again before {@link #run}. A full batch ignores it. */
  public void add(Keyspace keyspace, Key key) {
    HashTable table = keyspace.table(key.slot());
    if (table != null && count < CAPACITY) {
      keys[count] = key;
      tables[count++] = table;
    }
  }

  /** Loads the batch's buckets and entries, and starts a new batch. */
  public void run() {
    store.checkOpen();
    int found = findPages();
    count = 0;
    batch.clear();
    for (int i = 0; i < found; i++) {
      batch.add(pages[i].homeAddress(hashes[i]));
    }
    batch.touchHeads();
    batch.clear();
    for (int i = 0; i < found; i++) {
      long entry = pages[i].candidate(hashes[i]);
      if (entry != Memory.NULL) {
        batch.add(entry);
      }
    }
    batch.touchWhole();
  }

  private int findPages() {
    for (int i = 0; i < count; i++) {
      hashes[i] = store.hash(keys[i]);
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      if (tables[i].size() > 0) {
        pages[found] = tables[i].pageAt(hashes[i]);
        hashes[found++] = hashes[i];
      }
    }
    return found;
  }
}
