package io.baton.store.rdb;

import io.baton.store.ByteSink;
import io.baton.store.Bytes;
import io.baton.store.Entry;
import io.baton.store.FrozenSlot;
import io.baton.store.Keyspace;
import org.jspecify.annotations.Nullable;

/**
 * Writes a frozen slot as pieces for a {@link PieceReader}. Each step's output is whole records, so
 * the outputs of several steps and slots may be joined. The caller closes the view.
 */
public final class PieceWriter {
  /** The version of the format, which the link that carries the pieces must state. */
  public static final int VERSION = 1;

  /** A value is not cut smaller than this, nor than its key, which every part repeats. */
  private static final int MIN_PART_BYTES = 1024;

  private final FrozenSlot slot;
  private @Nullable Entry unfinished;
  private int valueBytesWritten;

  public PieceWriter(FrozenSlot slot) {
    this.slot = slot;
  }

  /** Appends about {@code budgetBytes}, and returns whether the slot is finished. */
  public boolean step(ByteSink out, int budgetBytes) {
    long end = (long) out.size() + Math.max(budgetBytes, 1);
    while (out.size() < end) {
      Entry entry = unfinished != null ? unfinished : slot.next();
      if (entry == null) {
        return true;
      }
      putPiece(out, entry, (int) (end - out.size()));
    }
    return false;
  }

  private void putPiece(ByteSink out, Entry entry, int budgetBytes) {
    Bytes key = entry.key();
    long deadline = entry.deadline();
    if (valueBytesWritten > 0) {
      out.putByte(Piece.STRING_PART);
      Rdb.putString(out, key);
      Rdb.putLength(out, valueBytesWritten);
    } else if (deadline == Keyspace.NO_DEADLINE) {
      out.putByte(Piece.STRING);
      Rdb.putString(out, key);
    } else {
      out.putByte(Piece.EXPIRING_STRING);
      Rdb.putString(out, key);
      out.putLittleEndian(deadline, Long.BYTES);
    }
    Bytes value = entry.string();
    int left = value.length() - valueBytesWritten;
    int count = Math.min(left, Math.max(budgetBytes, Math.max(MIN_PART_BYTES, key.length())));
    Rdb.putLength(out, count);
    out.put(value, valueBytesWritten, count);
    unfinished = count < left ? entry : null;
    valueBytesWritten = count < left ? valueBytesWritten + count : 0;
  }
}
