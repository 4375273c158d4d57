package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;

/** A detached table, freed in the order of its hashes. */
final class DroppedTable implements Garbage {
  private interface EntryFreer {
    void free(long entry, Budget budget);
  }

  private final Store store;
  private final long root;
  private final EntryBatch batch;
  private final EntryFreer entries;
  private long position;

  private DroppedTable(Store store, long root, EntryBatch batch, EntryFreer entries) {
    this.batch = batch;
    this.store = store;
    this.root = root;
    this.entries = entries;
  }

  static DroppedTable ofKeys(Store store, long root, long droppedAt) {
    return new DroppedTable(
        store, root, store.keyBatch(), (entry, budget) -> freeKey(store, entry, droppedAt, budget));
  }

  static DroppedTable ofElements(Store store, long root) {
    return new DroppedTable(
        store,
        root,
        store.elementBatch(),
        (element, budget) -> ElementBlock.freeWithValue(store, element, budget));
  }

  /** Zero, since any view of the table sees some of its blocks. */
  @Override
  public long birth() {
    return 0;
  }

  @Override
  public boolean free(Budget budget) {

    while (budget.remains()) {
      long page = Branch.pageAt(root, position);
      position = Page.collect(page, position, EntryBatch.GOOD_SIZE, /* onlyTimed= */ false, batch);
      batch.touchHeads();
      for (int i = 0; i < batch.size(); i++) {
        entries.free(batch.get(i), budget);
      }
      if (position == Page.end(page)) {
        Page.free(store, page);
      }
      budget.spend(4 + batch.size());
      if (position == 0) {
        Branch.freeAll(store.allocator(), root);
        return true;
      }
    }
    return false;
  }

  private static void freeKey(Store store, long entry, long droppedAt, Budget budget) {
    LargeValue value = store.largeValues().of(entry);
    // A view of another slot may see it under the name that it had before a RENAME.
    if (value != null && !store.allPins().keep(value, droppedAt)) {
      value.freeInSteps(budget);
    }
    EntryBlock.free(store, entry);
  }
}
