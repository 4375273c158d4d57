package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.FrozenSlot;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.shared.Rope;
import org.jspecify.annotations.Nullable;

/**
 * Writes slots, one after another, as pieces for a {@link PieceReader}. Each step's output is whole
 * records, so the outputs of several steps and slots may be joined. The caller closes the view.
 */
public final class PieceWriter {
  /** The version of the format, which the link that carries the pieces must state. */
  public static final int VERSION = 1;

  /** A value is not cut smaller than this, nor than its key, which every part repeats. */
  private static final int MIN_PART_BYTES = 1024;

  private static final int WHOLE_PART_BYTES = 32 * 1024;

  private final Rope part = new Rope();
  private @Nullable Entry unfinished;

  /** Whether a slot has been begun and not finished. */
  private boolean begun;

  private int valueBytesWritten;
  private CollectionFormat.@Nullable Writer collection;

  /**
   * Appends about {@code budgetBytes} of a slot, and returns whether it is finished. Until then
   * every call must bring the same view. An element is never cut, so only a {@link Rope} takes a
   * long one without copying it.
   */
  public boolean step(FrozenSlot slot, ByteSink out, int budgetBytes) {
    long end = out.totalBytes() + Math.max(budgetBytes, 1);
    while (out.totalBytes() < end) {
      Entry entry = unfinished != null ? unfinished : slot.next();
      if (entry == null) {
        begun = false;
        return true;
      }
      int room =
          Math.max((int) (end - out.totalBytes()), Math.max(MIN_PART_BYTES, entry.key().length()));
      unfinished = put(out, entry, slot.size(), room) ? null : entry;
    }
    return false;
  }

  /** Says that the rest of this chunk belongs in another database. */
  public static void select(ByteSink out, int database, boolean whole) {
    out.putByte(Piece.DATABASE);
    Rdb.putLength(out, database);
    out.putByte(whole ? 1 : 0);
  }

  /** Appends all of a small slot as it is now, which needs no view. */
  public void writeWhole(Keyspace keyspace, int slot, ByteSink out) {
    long keys = keyspace.size(slot);
    keyspace.forEachIn(
        slot,
        entry -> {
          for (boolean complete = false; !complete; ) {
            complete = put(out, entry, keys, WHOLE_PART_BYTES);
          }
        });
    begun = false;
  }

  /** Returns whether the entry is complete. */
  private boolean put(ByteSink out, Entry entry, long keysInSlot, int budgetBytes) {
    if (!begun && keysInSlot >= Piece.MIN_HINT) {
      putHint(out, entry, Piece.KEYS_HINT, keysInSlot);
    }
    begun = true;
    return entry.type() == ValueType.STRING
        ? putString(out, entry, budgetBytes)
        : putCollection(out, entry, budgetBytes);
  }

  private boolean putString(ByteSink out, Entry entry, int budgetBytes) {
    if (valueBytesWritten > 0) {
      out.putByte(Piece.STRING_PART);
      Rdb.putString(out, entry.key());
      Rdb.putLength(out, valueBytesWritten);
    } else {
      putStart(out, entry, Piece.STRING, Piece.EXPIRING_STRING);
    }
    Bytes value = entry.string();
    int left = value.length() - valueBytesWritten;
    int count = Math.min(left, budgetBytes);
    Rdb.putLength(out, count);
    out.put(value, valueBytesWritten, count);
    valueBytesWritten = count < left ? valueBytesWritten + count : 0;
    return count == left;
  }

  private boolean putCollection(ByteSink out, Entry entry, int budgetBytes) {
    Formats.Known known = Formats.of(entry.type());
    CollectionFormat.Writer writer = collection;
    if (writer == null) {
      long elements = known.format().tableSize(entry);
      if (elements >= Piece.MIN_HINT) {
        putHint(out, entry, Piece.ELEMENTS_HINT, elements);
      }
      putStart(out, entry, Piece.COLLECTION, Piece.EXPIRING_COLLECTION);
      writer = known.format().partWriter(entry);
    } else {
      out.putByte(Piece.COLLECTION_PART);
      Rdb.putString(out, entry.key());
    }

    boolean complete = writer.step(part, budgetBytes);
    out.putByte(known.code());
    Rdb.putString(out, part.slice());
    part.clear();
    collection = complete ? null : writer;
    return complete;
  }

  private static void putHint(ByteSink out, Entry entry, ValueType counted, long count) {
    out.putByte(Piece.EXPIRING_COLLECTION);
    Rdb.putString(out, entry.key());
    out.putLittleEndian(count, Long.BYTES);
    out.putByte(Formats.of(counted).code());
    Rdb.putLength(out, 0);
  }

  private static void putStart(ByteSink out, Entry entry, int kind, int expiringKind) {
    boolean expires = entry.deadline() != Keyspace.NO_DEADLINE;
    out.putByte(expires ? expiringKind : kind);
    Rdb.putString(out, entry.key());
    if (expires) {
      out.putLittleEndian(entry.deadline(), Long.BYTES);
    }
  }
}
