package io.baton.store;

import org.jspecify.annotations.Nullable;

/** A slot as it was at one instant. It is read once, and writers never wait for it. */
public final class FrozenSlot implements AutoCloseable {
  private final View view;
  private final Pin largeValues;
  private final SnapshotReader reader;
  private final long size;
  private boolean closed;

  FrozenSlot(Store store, int slot, @Nullable KeyTable table) {
    view = store.newView();
    largeValues = store.allPins().add(view);
    size = table == null ? 0 : table.size();
    reader = new SnapshotReader(store);
    reader.open(Snapshot.of(slot, table, view));
  }

  /** The number of keys at that instant. */
  public long size() {
    return size;
  }

  /** The memory that has been overwritten or deleted since, and is kept for this view. */
  public long retainedBytes() {
    return view.retainedBytes();
  }

  /** The next entry, or null after the last. Writes to the keyspace do not invalidate it. */
  public @Nullable Entry next() {
    if (closed) {
      throw new IllegalStateException("the view is closed");
    }
    return reader.next();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      reader.release();
      largeValues.release();
    }
  }
}
