package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import java.util.function.LongConsumer;

/** A detached table, freed in the order of its hashes. */
@Internal
public final class DroppedTable implements Garbage {
  private final Store store;
  private final TableNode root;
  private final LongConsumer freeEntry;
  private long position;

  private DroppedTable(Store store, TableNode root, LongConsumer freeEntry) {
    this.store = store;
    this.root = root;
    this.freeEntry = freeEntry;
  }

  static DroppedTable ofKeys(Store store, TableNode root) {
    long droppedAt = store.epoch();
    return new DroppedTable(store, root, entry -> freeKey(store, entry, droppedAt));
  }

  public static DroppedTable ofElements(Store store, TableNode root) {
    return new DroppedTable(store, root, element -> ElementBlock.free(store, element));
  }

  /** Zero, since any view of the table sees some of its blocks. */
  @Override
  public long birth() {
    return 0;
  }

  @Override
  public boolean free(Budget budget) {
    EntryBatch batch = new EntryBatch();
    do {
      Page page = TableNode.pageAt(root, position);
      position = page.collect(position, EntryBatch.GOOD_SIZE, /* onlyWithDeadline= */ false, batch);
      batch.touchHeads();
      for (int i = 0; i < batch.size(); i++) {
        freeEntry.accept(batch.get(i));
      }
      if (position == page.end()) {
        page.free(store);
      }
      budget.spend(4 + batch.size());
    } while (position != 0 && budget.remains());
    return position == 0;
  }

  private static void freeKey(Store store, long entry, long droppedAt) {
    LargeValue value = store.largeValues().of(entry);
    if (value != null) {
      // A view of another slot may see it under the name that it had before a RENAME.
      store.allPins().retire(value, value.bytes(), droppedAt);
    }
    EntryBlock.free(store, entry);
  }
}
