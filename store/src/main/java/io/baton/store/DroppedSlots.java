package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/** The tables of many slots, detached together while no view was open, and freed one by one. */
final class DroppedSlots implements Garbage {
  private final Store store;
  private final @Nullable KeyTable[] tables;
  private final long droppedAt;
  private int next;
  private @Nullable DroppedTable freeing;

  DroppedSlots(Store store, @Nullable KeyTable[] tables) {
    this.store = store;
    this.tables = tables;
    droppedAt = store.epoch();
  }

  @Override
  public long birth() {
    return 0;
  }

  @Override
  public boolean free(Budget budget) {
    while (next < tables.length && budget.remains()) {
      KeyTable table = tables[next];
      if (freeing == null && table != null && table.root() != Memory.NULL) {
        freeing = DroppedTable.ofKeys(store, table.root(), droppedAt);
      }
      if (freeing == null || freeing.free(budget)) {
        freeing = null;
        next++;
      }
    }
    return next == tables.length;
  }
}
