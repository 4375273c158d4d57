package io.baton.node.move;

import io.baton.node.data.Database;
import io.baton.node.data.SlotDatabases;
import io.baton.node.snapshot.SlotPieces;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.store.bytes.ByteSink;
import java.util.List;

/** Reads a job's slots in ascending order, freezing each one only when its turn comes. */
final class SlotCopy implements AutoCloseable {
  /** A slot up to this size is read in one step, and so need not be frozen. */
  private static final int SMALL_SLOT_BYTES = 16 * 1024;

  private final SlotPieces pieces = new SlotPieces();
  private final SlotDatabases data;
  private final SlotSet slots;
  private int slot;
  private long slotBytes;
  private long finishedBytes;

  SlotCopy(SlotDatabases data, SlotSet slots) {
    this.data = data;
    this.slots = slots;
    this.slot = slots.next(0);
  }

  boolean isFinished() {
    return slot == KeySlot.COUNT;
  }

  boolean hasRead(int other) {
    return other < slot;
  }

  boolean isReading(int other) {
    return other == slot && !pieces.isEmpty();
  }

  /** The memory that the slots read so far took up. */
  long finishedBytes() {
    return finishedBytes;
  }

  long retainedBytes() {
    return pieces.retainedBytes();
  }

  /** Fills a frame with about this many bytes of pieces, or until the last slot is finished. */
  void step(ByteSink out, int budgetBytes) {
    pieces.beginChunk();
    while (!isFinished() && out.totalBytes() < budgetBytes) {
      if (pieces.isEmpty()) {
        begin(out);
      }
      pieces.step(out, budgetBytes);
      if (pieces.isEmpty()) {
        finishedBytes += slotBytes;
        int next = slots.next(slot + 1);
        slot = next < 0 ? KeySlot.COUNT : next;
      }
    }
  }

  @Override
  public void close() {
    pieces.close();
  }

  /** Takes the slot of every database at one instant. */
  private void begin(ByteSink out) {
    slotBytes = data.bytes(slot);
    List<Database> databases = data.in(slot);
    for (int i = 0; i < databases.size(); i++) {
      if (slotBytes <= SMALL_SLOT_BYTES) {
        pieces.writeNow(databases.get(i), slot, out);
      } else {
        pieces.freeze(databases.get(i), slot);
      }
    }
  }
}
