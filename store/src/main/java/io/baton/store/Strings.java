package io.baton.store;

import static io.baton.store.EntryBlock.MAX_INLINE_VALUE;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static io.baton.store.ValueType.STRING;
import static io.baton.store.memory.Memory.NULL;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;

/** Writes a keyspace's strings: in the key's block while they are short, in pages beyond that. */
final class Strings {
  private final Keyspace keyspace;
  private final Store store;
  private final Slots slots;

  Strings(Keyspace keyspace) {
    this.keyspace = keyspace;
    store = keyspace.store();
    slots = keyspace.slots();
  }

  void set(Key key, Bytes value, long deadline) {
    int length = value.length();
    KeyTable table = slots.tableToChange(key.slot());
    long old = table.find(key);
    if (old != NULL) {
      EntryBlock.touch(store, old);
    }
    boolean expires = deadline != NO_DEADLINE;
    if (length > MAX_INLINE_VALUE && !expires && mayReusePages(table, old, value)) {
      PagedString.at(store, EntryBlock.root(old)).write(0, value);
    } else if (length > MAX_INLINE_VALUE) {
      slots.overwrite(key, old, PagedString.of(store, value), deadline);
    } else if (old != NULL
        && EntryBlock.hasDeadline(old) == expires
        && tryResizeInPlace(table, old, length)) {
      Memory.write(EntryBlock.valueAddress(old), value, 0, length);
      if (expires) {
        table.moveDeadline(key, old, deadline);
      }
    } else {
      long entry = EntryBlock.create(store, key, STRING, length, deadline);
      Memory.write(EntryBlock.valueAddress(entry), value, 0, length);
      slots.overwrite(key, old, entry);
    }
  }

  void write(Key key, int offset, Bytes part) {
    KeyTable table = slots.tableToChange(key.slot());
    long old = table.find(key);
    if (old != NULL && !EntryBlock.isInline(old, STRING)) {
      writePaged(key, offset, part);
      return;
    }
    int oldLength = old == NULL ? 0 : EntryBlock.valueLength(old);
    long deadline = old == NULL ? NO_DEADLINE : EntryBlock.deadline(old);
    int length = Math.max(oldLength, offset + part.length());
    if (length > MAX_INLINE_VALUE) {
      slots.overwrite(key, old, newPaged(old, offset, part), deadline);
    } else if (old != NULL && tryResizeInPlace(table, old, length)) {
      writeInline(old, oldLength, offset, part);
    } else {
      long entry = EntryBlock.create(store, key, STRING, length, deadline);
      if (old != NULL) {
        Memory.copy(EntryBlock.valueAddress(old), EntryBlock.valueAddress(entry), oldLength);
      }
      writeInline(entry, oldLength, offset, part);
      slots.link(key, old, entry);
    }
  }

  /** Whether a value from an array can be written over the old one without taking any memory. */
  private boolean mayReusePages(KeyTable table, long old, Bytes value) {
    return old != NULL
        && value instanceof ArrayBytes
        && !EntryBlock.hasDeadline(old)
        && table.isPrivate(old)
        && store.largeValues().of(old) instanceof PagedString string
        && string.length() == value.length()
        && string.isWritableAsItIs();
  }

  private static boolean tryResizeInPlace(KeyTable table, long entry, int length) {
    return EntryBlock.isInline(entry, STRING)
        && table.isPrivate(entry)
        && EntryBlock.tryResizeValue(entry, length);
  }

  private static void writeInline(long entry, int oldLength, int offset, Bytes part) {
    long value = EntryBlock.valueAddress(entry);
    if (offset > oldLength) {
      Memory.zero(value + oldLength, offset - oldLength);
    }
    Memory.write(value + offset, part, 0, part.length());
  }

  /** The inline value of an entry, if there is one, with a part written over it. */
  private PagedString newPaged(long inline, int offset, Bytes part) {
    if (offset == 0) {
      return PagedString.of(store, part);
    }
    PagedString string = PagedString.ofLength(store, offset + part.length());
    try {
      if (inline != NULL) {
        string.write(0, new Entry(store).moveTo(inline, 0).string());
      }
      string.write(offset, part);
    } catch (StoreFullException e) {
      string.freeNow();
      throw e;
    }
    return string;
  }

  private void writePaged(Key key, int offset, Bytes part) {
    OpenValue<PagedString> value = OpenValue.write(keyspace, key, STRING, PagedString.class);
    try {
      value.largeToChange().write(offset, part);
    } finally {
      value.close(/* delete= */ false);
    }
  }
}
