package io.baton.store;

import io.baton.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/** A slot's table as one view sees it. */
record Snapshot(int slot, long root, long size, long sizeWithDeadline, Pin pin) {
  /** Returns null for an empty slot. The table must not have changed since the view's epoch. */
  static @Nullable Snapshot of(int slot, @Nullable KeyTable table, View view) {
    return table == null || table.root() == Memory.NULL
        ? null
        : new Snapshot(
            slot, table.root(), table.size(), table.sizeWithDeadline(), table.pins().add(view));
  }
}
