package io.baton.store;

/** A detached table, freed in the order of its hashes. */
final class DroppedTable implements Garbage {
  private final Store store;
  private final Node root;
  private final long droppedAt;
  private long position;

  DroppedTable(Store store, Node root) {
    this.store = store;
    this.root = root;
    droppedAt = store.epoch();
  }

  /** Every view of the table sees some of it. */
  @Override
  public long birth() {
    return 0;
  }

  @Override
  public boolean free(Budget budget) {
    EntryBatch batch = new EntryBatch();
    do {
      Page page = Node.pageAt(root, position);
      position = page.collect(position, EntryBatch.GOOD_SIZE, /* onlyWithDeadline= */ false, batch);
      batch.touchHeads();
      for (int i = 0; i < batch.size(); i++) {
        freeEntry(batch.get(i));
      }
      if (position == page.end()) {
        page.free(store);
      }
      budget.spend(4 + batch.size());
    } while (position != 0 && budget.remains());
    return position == 0;
  }

  private void freeEntry(long entry) {
    LargeValue value = store.largeValues().of(entry);
    if (value != null) {
      // A view of another slot may see it under the name that it had before a RENAME.
      store.allPins().retire(value, value.bytes(), droppedAt);
    }
    EntryBlock.free(store, entry);
  }
}
