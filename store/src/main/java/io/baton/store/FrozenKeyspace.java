package io.baton.store;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A whole keyspace as it was at one instant. It is read once, slot by slot, and lets go of each
 * slot that has been read.
 *
 * <p>Freezing visits no slot. A slot is captured when it is about to change or to be read.
 */
public final class FrozenKeyspace implements AutoCloseable {
  private final Slots slots;
  private final View view;
  private final Pin largeValues;
  private final SnapshotReader reader;
  private final long size;
  private final long sizeWithDeadline;
  private final boolean hasFieldDeadlines;
  private final BitSet captured = new BitSet();
  private final @Nullable Snapshot[] unread;
  private int nextSlot;
  private @Nullable SlotSize slotBegun;
  private boolean closed;

  FrozenKeyspace(Store store, Slots slots) {
    this.slots = slots;
    view = store.newView();
    largeValues = store.allPins().add(view);
    reader = new SnapshotReader(store);
    size = slots.size();
    sizeWithDeadline = slots.sizeWithDeadline();
    hasFieldDeadlines = slots.sizeWithFieldDeadlines() > 0;
    unread = new Snapshot[size == 0 ? 0 : slots.count()];
  }

  /** The number of keys at that instant. */
  public long size() {
    return size;
  }

  public long sizeWithDeadline() {
    return sizeWithDeadline;
  }

  public boolean hasFieldDeadlines() {
    return hasFieldDeadlines;
  }

  /** The memory that has been overwritten or deleted since, and is kept for this view. */
  public long retainedBytes() {
    return view.retainedBytes();
  }

  /** The counts of one slot's keys. */
  public record SlotSize(int slot, long keys, long keysWithDeadline) {}

  /** The size of the last entry's slot, if that was its first and there are several slots. */
  public @Nullable SlotSize slotBegun() {
    return slotBegun;
  }

  /** The next entry, or null after the last. Writes to the keyspace do not invalidate it. */
  public @Nullable Entry next() {
    if (closed) {
      throw new IllegalStateException("the view is closed");
    }
    slotBegun = null;
    Entry entry = reader.next();
    while (entry == null && nextSlot < unread.length) {
      capture(nextSlot);
      Snapshot next = unread[nextSlot];
      if (next != null && unread.length > 1) {
        slotBegun = new SlotSize(next.slot(), next.size(), next.sizeWithDeadline());
      }
      reader.open(next);
      unread[nextSlot++] = null;
      entry = reader.next();
    }
    return entry;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    slots.forget(this);
    reader.release();
    for (int slot = captured.nextSetBit(nextSlot);
        slot >= 0;
        slot = captured.nextSetBit(slot + 1)) {
      Snapshot snapshot = unread[slot];
      if (snapshot != null) {
        snapshot.pin().release();
      }
    }
    largeValues.release();
  }

  void capture(int slot) {
    if (slot < unread.length && !captured.get(slot)) {
      captured.set(slot);
      unread[slot] = Snapshot.of(slot, slots.table(slot), view);
    }
  }
}
