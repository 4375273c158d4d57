package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Prefetcher;
import io.baton.store.SlotFunction;
import io.baton.store.ValueType;
import io.baton.store.bytes.Slice;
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
    if (piece.kind < Piece.STRING || piece.kind > Piece.COLLECTION_PART) {
      throw in.error("unknown kind of piece " + piece.kind);
    }
    byte[] bytes = in.array();
    int keyLength = in.readStringLength();
    int keyStart = in.take(keyLength);
    piece.key.set(bytes, keyStart, keyLength, slots.slotOf(bytes, keyStart, keyLength));
    piece.deadline =
        piece.kind == Piece.EXPIRING_STRING || piece.kind == Piece.EXPIRING_COLLECTION
            ? in.readLittleEndian(Long.BYTES)
            : Keyspace.NO_DEADLINE;
    piece.offset = piece.kind == Piece.STRING_PART ? in.readStringLength() : 0;
    piece.collection = piece.kind >= Piece.COLLECTION ? readType() : null;
    int length = in.readStringLength();
    if (length > Keyspace.MAX_STRING_BYTES - piece.offset) {
      throw in.error("a piece makes a string exceed 512 MB");
    }
    piece.value.set(bytes, in.take(length), length);
  }

  private Formats.Known readType() throws RdbException {
    int code = in.readByte();
    Formats.Known known = Formats.withCode(code);
    if (known == null) {
      throw in.error("unknown type of collection " + code);
    }
    return known;
  }

  private static final class Parsed {
    final Key key = new Key();
    final Slice value = new Slice();
    int kind;
    long deadline;
    int offset;
    Formats.@Nullable Known collection;

    void applyTo(Keyspace target) throws RdbException {
      if (collection != null) {
        applyCollection(collection, target);
      } else if (kind == Piece.STRING_PART) {
        continueString(target);
      } else {
        target.setString(key, value, deadline);
      }
    }

    private void continueString(Keyspace target) throws RdbException {
      Entry start = target.find(key);
      if (start == null || start.type() != ValueType.STRING || start.string().length() != offset) {
        throw new RdbException("a piece continues a string of " + offset + " bytes that is absent");
      }
      target.writeString(key, offset, value);
    }

    private void applyCollection(Formats.Known known, Keyspace target) throws RdbException {
      if (kind == Piece.COLLECTION_PART) {
        Entry start = target.find(key);
        if (start == null || start.type() != known.type()) {
          throw new RdbException("a piece continues a " + known.type().label() + " that is absent");
        }
      } else {
        target.delete(key);
      }
      RdbInput part = new RdbInput().reset(value.array(), value.offset(), value.length(), 0);
      known.format().applyPart(part, target, key);
      if (kind == Piece.EXPIRING_COLLECTION) {
        target.setDeadline(key, deadline);
      }
    }
  }
}
