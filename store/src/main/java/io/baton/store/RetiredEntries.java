package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Memory;

/** A short list of retired entries. It is off-heap, as a long save may retire many millions. */
final class RetiredEntries {
  /** Marks the address of an {@link ElementBlock}. */
  static final long ELEMENT = 1;

  private static final int CAPACITY = 64;
  private static final int BYTES = CAPACITY * Long.BYTES;

  private final Store store;
  private final long address;
  private int count;

  RetiredEntries(Store store) {
    this.store = store;
    address = store.allocator().allocate(BYTES);
  }

  int room() {
    return CAPACITY - count;
  }

  void add(long entry) {
    Memory.putLong(addressOf(count++), entry);
  }

  /**
   * Frees the entries born after an epoch, and the list itself if that empties it.
   *
   * @return whether any entries remain
   */
  boolean keepBornBy(long epoch, Budget budget) {
    int listed = count;
    count = 0;
    for (int i = 0; i < listed; i++) {
      long entry = Memory.getLong(addressOf(i));
      boolean isElement = (entry & ELEMENT) != 0;
      if ((isElement ? 0 : EntryBlock.birth(entry)) <= epoch) {
        add(entry);
      } else if (isElement) {
        ElementBlock.free(store, entry & ~ELEMENT);
      } else {
        EntryBlock.free(store, entry);
      }
    }
    // Each entry is a cache miss on top of the freeing.
    budget.spend(1 + 2 * listed);
    if (count == 0) {
      store.allocator().free(address, BYTES);
    }
    return count > 0;
  }

  private long addressOf(int index) {
    return address + (long) index * Long.BYTES;
  }
}
