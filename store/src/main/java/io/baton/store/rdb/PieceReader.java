package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Prefetcher;
import io.baton.store.SlotFunction;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Applies what a {@link PieceWriter} wrote to the keyspaces of one store. Besides the last size
 * hint, it remembers nothing of earlier chunks: a value that has half arrived is simply a shorter
 * value.
 */
public final class PieceReader {
  private static final int BATCH = 32;

  private final SlotFunction slots;
  private final Databases databases;
  private final RdbInput in = new RdbInput();
  private final RdbInput part = new RdbInput();
  private final Parsed[] batch = new Parsed[BATCH];
  private @Nullable Prefetcher prefetcher;
  private Slice hintedKey = Slice.EMPTY;
  private long hintedElements;

  /** A keyspace, and the slots that keys have in it. */
  public record Destination(Keyspace keyspace, SlotFunction slots) {}

  /** Finds the databases that pieces select. */
  public interface Databases {
    Destination select(int index, boolean whole) throws RdbException;
  }

  /** For pieces of one database. */
  public PieceReader(SlotFunction slots) {
    this(
        slots,
        (index, _) -> {
          throw new RdbException("a piece is of database " + index);
        });
  }

  /** {@code slots} are those of database 0. */
  public PieceReader(SlotFunction slots, Databases databases) {
    this.databases = databases;
    this.slots = slots;
    Arrays.setAll(batch, _ -> new Parsed());
  }

  /** Applies whole records. If one is damaged, some of those before it may have been applied. */
  public void apply(Bytes pieces, Keyspace target) throws RdbException {
    if (prefetcher == null) {
      prefetcher = target.store().newPrefetcher();
    }
    in.reset(pieces, 0, pieces.length()).use(target.store());
    part.use(target.store());
    for (var to = new Destination(target, slots); applyUntilSelection(pieces, to, prefetcher); ) {
      to = databases.select(in.readStringLength(), in.readByte() != 0);
    }
  }

  /** Returns whether the selection of a database comes next. */
  private boolean applyUntilSelection(Bytes pieces, Destination to, Prefetcher keys)
      throws RdbException {
    boolean selects = false;
    while (in.remaining() > 0 && !selects) {
      int count = 0;
      while (count < BATCH && in.remaining() > 0 && !selects) {
        int kind = in.readByte();
        selects = kind == Piece.DATABASE;
        if (!selects) {
          parse(batch[count++], kind, to.slots, pieces.length());
        }
      }
      for (int i = 0; i < count; i++) {
        keys.add(to.keyspace, batch[i].key);
      }
      keys.run();
      for (int i = 0; i < count; i++) {
        apply(batch[i], pieces, to.keyspace);
      }
    }
    return selects;
  }

  private void apply(Parsed piece, Bytes pieces, Keyspace target) throws RdbException {
    if (piece.isHint(Piece.KEYS_HINT)) {
      target.expect(piece.key.slot(), piece.deadline);
    } else if (piece.isHint(Piece.ELEMENTS_HINT)) {
      hintedKey = Slice.of(piece.key.toArray());
      hintedElements = piece.deadline;
    } else {
      if (piece.collection != null) {
        part.run().setExpected(hintedKey.compareBytes(piece.key) == 0 ? hintedElements : 0);
      }
      try (part) {
        piece.applyTo(target, part.reset(pieces, piece.start, piece.length));
      }
    }
  }

  private void parse(Parsed piece, int kind, SlotFunction function, int totalBytes)
      throws RdbException {
    piece.kind = kind;
    if (piece.kind < Piece.STRING || piece.kind > Piece.COLLECTION_PART) {
      throw in.error("unknown kind of piece " + piece.kind);
    }
    int keyLength = in.readStringLength();
    int keyStart = in.take(keyLength);
    byte[] bytes = in.array();
    piece.key.set(bytes, keyStart, keyLength, function.slotOf(bytes, keyStart, keyLength));
    piece.deadline =
        piece.kind == Piece.EXPIRING_STRING || piece.kind == Piece.EXPIRING_COLLECTION
            ? in.readLittleEndian(Long.BYTES)
            : Keyspace.NO_DEADLINE;
    piece.offset = piece.kind == Piece.STRING_PART ? in.readStringLength() : 0;
    piece.collection = piece.kind >= Piece.COLLECTION ? readType() : null;
    // A collection's part has a few bytes more than its element, which may be as long as a string.
    long length = in.readLength();
    if (length < 0
        || length > Integer.MAX_VALUE
        || (piece.collection == null && length > Keyspace.MAX_STRING_BYTES - piece.offset)) {
      throw in.error("a piece makes a string exceed 512 MB");
    }
    piece.start = totalBytes - in.remaining();
    piece.length = (int) length;
    in.skip(piece.length);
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
    int start;
    int length;
    Formats.@Nullable Known collection;

    boolean isHint(ValueType counted) {
      return kind == Piece.EXPIRING_COLLECTION
          && length == 0
          && collection != null
          && collection.type() == counted;
    }

    void applyTo(Keyspace target, RdbInput content) throws RdbException {
      if (collection != null) {
        applyCollection(collection, target, content);
      } else if (kind == Piece.STRING_PART) {
        continueString(target, content.takeValue(length, value));
      } else {
        target.setString(key, content.takeValue(length, value), deadline);
      }
    }

    private void continueString(Keyspace target, Bytes more) throws RdbException {
      Entry begun = target.find(key);
      if (begun == null || begun.type() != ValueType.STRING || begun.string().length() != offset) {
        throw new RdbException("a piece continues a string of " + offset + " bytes that is absent");
      }
      target.writeString(key, offset, more);
    }

    private void applyCollection(Formats.Known known, Keyspace target, RdbInput content)
        throws RdbException {
      if (kind == Piece.COLLECTION_PART) {
        Entry begun = target.find(key);
        if (begun == null || begun.type() != known.type()) {
          throw new RdbException("a piece continues a " + known.type().label() + " that is absent");
        }
      } else {
        target.delete(key);
      }
      known.format().applyPart(content, target, key);
      if (kind == Piece.EXPIRING_COLLECTION) {
        target.setDeadline(key, deadline);
      }
    }
  }
}
