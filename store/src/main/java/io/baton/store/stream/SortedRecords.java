package io.baton.store.stream;

import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;
import io.baton.store.tree.CountedTree;
import io.baton.store.tree.TreeCursor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map from bytes to bytes in a stream's tree of groups, with access by rank. An item is
 * the key's length, the key and the value. A reader that it returns is valid until the next call.
 */
final class SortedRecords {
  private final StreamValue stream;
  private final TreeCursor cursor = new TreeCursor();
  private final RecordReader reader = new RecordReader();
  private final RecordWriter item = new RecordWriter();

  SortedRecords(StreamValue stream) {
    this.stream = stream;
    rewind();
  }

  /** The number of records whose key is less than this one. */
  long countBefore(RecordWriter key) {
    Slice wanted = key.bytes();
    return cursor.search(record -> compare(record, wanted) < 0);
  }

  RecordReader keyAt(long rank) {
    reader.open(cursor.get(rank));
    return reader.open(reader.raw((int) reader.number()));
  }

  RecordReader valueAt(long rank) {
    reader.open(cursor.get(rank)).raw((int) reader.number());
    return reader;
  }

  /** Returns -1 if there is no such key. */
  long rankOf(RecordWriter key) {
    long rank = countBefore(key);
    return holds(rank, key) ? rank : -1;
  }

  @Nullable RecordReader find(RecordWriter key) {
    long rank = rankOf(key);
    return rank < 0 ? null : valueAt(rank);
  }

  /** Whether the record at a rank, which may be the size, has this key. */
  boolean holds(long rank, RecordWriter key) {
    LargeStream large = stream.large();
    return large != null
        && rank < large.groups.size()
        && compare(cursor.get(rank), key.bytes()) == 0;
  }

  void put(RecordWriter key, RecordWriter value) {
    long rank = countBefore(key);
    putAt(rank, holds(rank, key), key, value);
  }

  /** Like {@link #put}, for a caller that has looked the key up. */
  void putAt(long rank, boolean replace, RecordWriter key, RecordWriter value) {
    Slice record = item.clear().number(key.size()).raw(key.bytes()).raw(value.bytes()).bytes();
    change(
        tree -> {
          if (replace) {
            tree.set(rank, record);
          } else {
            tree.insert(rank, record);
          }
        });
  }

  /** Adds a record and then makes another change, or does neither. */
  void addBefore(RecordWriter newKey, RecordWriter value, Runnable change) {
    putAt(countBefore(newKey), false, newKey, value);
    try {
      change.run();
    } catch (StoreFullException e) {
      remove(newKey);
      throw e;
    }
  }

  /** Ensures that removing these records will need no memory, whatever else changes first. */
  void prepareRemoval(long from, long to) {
    change(tree -> tree.prepareRemoval(from, to));
  }

  void remove(long from, long to) {
    change(tree -> tree.remove(from, to));
  }

  /** The key must be present. */
  void remove(RecordWriter key) {
    long rank = countBefore(key);
    remove(rank, rank + 1);
  }

  /** A number above zero that has not been given out in this stream. */
  long unusedNumber() {
    LargeStream large = stream.large();
    return large == null ? 1 : large.lastNumber() + 1;
  }

  /** Follows a successful put of a record that has the {@link #unusedNumber}. */
  void useNumber() {
    requireNonNull(stream.large()).setLastNumber(unusedNumber());
  }

  private void change(Consumer<CountedTree> change) {
    try {
      stream.changeLarge(large -> change.accept(large.groups));
    } finally {
      rewind();
    }
  }

  /** Of a long key, one byte more than the wanted one has is enough to tell. */
  private int compare(Bytes record, Slice wanted) {
    int enough = wanted.length() + 1;
    long length = reader.openStart(record, RecordWriter.MAX_NUMBER_BYTES + enough).number();
    return reader.raw((int) Math.min(length, enough)).compareBytes(wanted);
  }

  private void rewind() {
    LargeStream large = stream.large();
    if (large == null) {
      cursor.open(Memory.NULL, 0);
    } else {
      cursor.open(large.groups);
    }
  }
}
