package io.baton.store;

import static io.baton.store.memory.Memory.NULL;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Brings what a batch of commands will look up into the cache. A look-up is a chain of cache
 * misses, so each link is loaded for all the keys together before the next.
 *
 * <p>Java has no prefetch instruction, and a load keeps the processor from running more than a few
 * hundred instructions ahead. So the loops that load are short. Hashing overlaps only the load of a
 * slot's table, which is seldom far away: mixed with the others, it made them twice as slow.
 */
public final class Prefetcher {
  public static final int CAPACITY = 128;

  private final Store store;
  private final Key[] keys = new Key[CAPACITY];
  private final Keyspace[] keyspaces = new Keyspace[CAPACITY];
  private final @Nullable KeyTable[] tables = new KeyTable[CAPACITY];
  private final ArrayBytes[] members = new ArrayBytes[CAPACITY];
  private final int[] keyOfMember = new int[CAPACITY];
  private final Chains toKeys = new Chains();
  private final Chains toMembers = new Chains();
  private final EntryBatch entries = new EntryBatch();
  private int keyCount;
  private int memberCount;

  Prefetcher(Store store) {
    this.store = store;
  }

  /** Adds a key, which must not be set again before {@link #run}. A full batch ignores it. */
  public void add(Keyspace keyspace, Key key) {
    if (keyCount < CAPACITY) {
      keys[keyCount] = key;
      keyspaces[keyCount++] = keyspace;
    }
  }

  /** Adds a field or member of the last key. Returns false if the batch is full. */
  public boolean addMember(ArrayBytes name) {
    if (memberCount == CAPACITY || keyCount == CAPACITY) {
      return false;
    }
    keyOfMember[memberCount] = keyCount - 1;
    members[memberCount++] = name;
    return true;
  }

  /** Loads the batch's buckets and entries, and starts a new batch. */
  public void run() {
    store.checkOpen();
    // A lone look-up has no other to overlap with.
    if (keyCount > 1 || memberCount > 1) {
      loadKeys();
      loadMembers();
    }
    keyCount = 0;
    memberCount = 0;
  }

  private void loadKeys() {
    for (int i = 0; i < keyCount; i++) {
      tables[i] = keyspaces[i].table(keys[i].slot());
      toKeys.hashes[i] = store.hash(keys[i]);
    }
    for (int i = 0; i < keyCount; i++) {
      KeyTable table = tables[i];
      // The object may lie across two cache lines, and a look-up reads both.
      toKeys.at[i] = table == null || table.store != store ? NULL : table.root();
    }
    toKeys.follow(keyCount);
    entries.clear();
    for (int i = 0; i < keyCount; i++) {
      if (toKeys.at[i] != NULL) {
        entries.add(toKeys.at[i]);
      }
    }
    entries.touchTails();
  }

  private void loadMembers() {
    for (int i = 0; i < memberCount; i++) {
      toMembers.at[i] = ElementTable.rootOf(toKeys.at[keyOfMember[i]]);
    }
    for (int i = 0; i < memberCount; i++) {
      if (toMembers.at[i] != NULL) {
        toMembers.hashes[i] = store.hashOf(members[i]);
      }
    }
    toMembers.follow(memberCount);
  }

  /** Look-ups on their way from the top of a table to an entry. One that has ended is at NULL. */
  private static final class Chains {
    final long[] at = new long[CAPACITY];
    final long[] hashes = new long[CAPACITY];
    private final long[] homes = new long[CAPACITY];

    /** What was loaded goes here, or the compiler would drop the loads. */
    @SuppressWarnings("UnusedVariable")
    private long loaded;

    /** Leaves each at the entry that a search would compare first. */
    void follow(int count) {
      descend(count);
      touch(at, count);
      for (int i = 0; i < count; i++) {
        homes[i] = at[i] == NULL ? NULL : Page.homeAddress(at[i], hashes[i]);
      }
      touch(homes, count);
      for (int i = 0; i < count; i++) {
        at[i] = at[i] == NULL ? NULL : Page.candidate(at[i], hashes[i]);
      }
      touch(at, count);
    }

    private void descend(int count) {
      for (boolean deeper = true; deeper; ) {
        deeper = false;
        for (int i = 0; i < count; i++) {
          if (Branch.isBranch(at[i])) {
            at[i] = Branch.childAt(at[i], hashes[i]);
            deeper = true;
          }
        }
      }
    }

    private void touch(long[] addresses, int count) {
      long sum = 0;
      for (int i = 0; i < count; i++) {
        if (addresses[i] != NULL) {
          sum += Memory.getByte(addresses[i]);
        }
      }
      loaded += sum;
    }
  }
}
