package io.baton.store;

import org.jspecify.annotations.Nullable;

/** A slot's table as one view sees it. */
record Snapshot(int slot, TableNode root, Pin pin) {
  /** Returns null for an empty slot. The table must not have changed since the view's epoch. */
  static @Nullable Snapshot of(int slot, @Nullable KeyTable table, View view) {
    TableNode root = table == null ? null : table.root();
    return table == null || root == null ? null : new Snapshot(slot, root, table.pins().add(view));
  }
}
