package io.baton.node.move;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.store.FrozenSlot;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ByteSink;
import io.baton.store.rdb.PieceWriter;
import org.jspecify.annotations.Nullable;

/** Reads a job's slots in ascending order, freezing each one only when its turn comes. */
final class SlotCopy implements AutoCloseable {
  /** A slot up to this size is read in one step, and so need not be frozen. */
  private static final int SMALL_SLOT_BYTES = 16 * 1024;

  private final PieceWriter writer = new PieceWriter();
  private final Keyspace keyspace;
  private final SlotSet slots;
  private int slot;
  private @Nullable Reading reading;
  private long finishedBytes;

  private record Reading(FrozenSlot view, long bytes) {}

  SlotCopy(Keyspace keyspace, SlotSet slots) {
    this.keyspace = keyspace;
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
    return other == slot && reading != null;
  }

  /** The memory that the slots read so far took up. */
  long finishedBytes() {
    return finishedBytes;
  }

  long retainedBytes() {
    return reading == null ? 0 : reading.view.retainedBytes();
  }

  /** Appends pieces until the sink holds about this many bytes, or the last slot is finished. */
  void step(ByteSink out, int budgetBytes) {
    while (!isFinished() && out.totalBytes() < budgetBytes) {
      if (reading == null && keyspace.size(slot) > 0) {
        begin(out);
      }

      if (reading != null) {
        if (!writer.step(reading.view, out, (int) (budgetBytes - out.totalBytes()))) {
          return;
        }
        finishedBytes += reading.bytes;
        close();
      }
      int next = slots.next(slot + 1);
      slot = next < 0 ? KeySlot.COUNT : next;
    }
  }

  @Override
  public void close() {
    if (reading != null) {
      reading.view.close();
      reading = null;
    }
  }

  private void begin(ByteSink out) {
    long bytes = keyspace.bytes(slot);
    if (bytes <= SMALL_SLOT_BYTES) {
      writer.writeWhole(keyspace, slot, out);
      finishedBytes += bytes;
    } else {
      reading = new Reading(keyspace.freeze(slot), bytes);
    }
  }
}
