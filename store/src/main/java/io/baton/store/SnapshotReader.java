package io.baton.store;

import org.jspecify.annotations.Nullable;

/** Reads snapshots one after another, prefetching their entries, and releases each at its end. */
final class SnapshotReader {
  private final Store store;
  private final Entry entry;
  private final EntryBatch batch = new EntryBatch();
  private @Nullable Snapshot snapshot;
  private int nextInBatch;
  private long position;
  private boolean isLastBatch;

  SnapshotReader(Store store) {
    this.store = store;
    entry = new Entry(store);
  }

  void open(@Nullable Snapshot next) {
    snapshot = next;
    batch.clear();
    nextInBatch = 0;
    position = 0;
    isLastBatch = false;
  }

  /** Returns null at the end of the open snapshot, or if there is none. */
  @Nullable Entry next() {
    store.checkOpen();
    Snapshot current = snapshot;
    if (current == null) {
      return null;
    }
    while (nextInBatch == batch.size()) {
      if (isLastBatch) {
        release();
        return null;
      }
      long page = Branch.pageAt(current.root(), position);
      position = Page.collect(page, position, EntryBatch.GOOD_SIZE, /* onlyTimed= */ false, batch);
      batch.touchWhole();
      nextInBatch = 0;
      isLastBatch = position == 0;
    }
    return entry.moveTo(batch.get(nextInBatch++), current.slot());
  }

  void release() {
    entry.invalidate();
    if (snapshot != null) {
      snapshot.pin().release();
      snapshot = null;
    }
  }
}
