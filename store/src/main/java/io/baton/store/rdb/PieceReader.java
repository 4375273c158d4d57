package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Prefetcher;
import io.baton.store.Slice;
import io.baton.store.SlotFunction;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Applies what a {@link PieceWriter} wrote to the keyspaces of one store. It remembers nothing of
 * earlier chunks: a value that has half arrived is simply a shorter value.
 */
public final class PieceReader {
  private static final int BATCH = 32;

  private final SlotFunction slots;
  private final RdbInput in = new RdbInput();
  private final Parsed[] batch = new Parsed[BATCH];
  private @Nullable Prefetcher prefetcher;

  public PieceReader(SlotFunction slots) {
    this.slots = slots;
    Arrays.setAll(batch, _ -> new Parsed());
  }

  /** Applies whole records. If one is damaged, some of those before it may have been applied. */
  public void apply(byte[] bytes, int offset, int length, Keyspace target) throws RdbException {
    if (prefetcher == null) {
      prefetcher = target.store().newPrefetcher();
    }
    in.reset(bytes, offset, length, 0);
    while (in.remaining() > 0) {
      int count = 0;
      while (count < BATCH && in.remaining() > 0) {
        parse(batch[count++]);
      }
      for (int i = 0; i < count; i++) {
        prefetcher.add(target, batch[i].key);
      }
      prefetcher.run();
      for (int i = 0; i < count; i++) {
        batch[i].applyTo(target);
      }
    }
  }

  private void parse(Parsed piece) throws RdbException {
    piece.kind = in.readByte();
    if (piece.kind < Piece.STRING || piece.kind > Piece.STRING_PART) {
      throw in.error("unknown kind of piece " + piece.kind);
    }
    byte[] bytes = in.array();
    int keyLength = in.readStringLength();
    int keyStart = in.take(keyLength);
    piece.key.set(bytes, keyStart, keyLength, slots.slotOf(bytes, keyStart, keyLength));
    piece.deadline =
        piece.kind == Piece.EXPIRING_STRING
            ? in.readLittleEndian(Long.BYTES)
            : Keyspace.NO_DEADLINE;
    piece.offset = piece.kind == Piece.STRING_PART ? in.readStringLength() : 0;
    int length = in.readStringLength();
    if (length > Keyspace.MAX_STRING_BYTES - piece.offset) {
      throw in.error("a piece makes a string exceed 512 MB");
    }
    piece.value.set(bytes, in.take(length), length);
  }

  private static final class Parsed {
    final Key key = new Key();
    final Slice value = new Slice();
    int kind;
    long deadline;
    int offset;

    void applyTo(Keyspace target) throws RdbException {
      if (kind != Piece.STRING_PART) {
        target.setString(key, value, deadline);
        return;
      }
      Entry start = target.find(key);
      if (start == null || start.string().length() != offset) {
        throw new RdbException("a piece continues a string of " + offset + " bytes that is absent");
      }
      target.writeString(key, offset, value);
    }
  }
}
