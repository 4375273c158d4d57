package io.baton.store.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;
import static io.baton.store.ValueType.HASH;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.OpenValue;
import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.Store;
import io.baton.store.Threshold;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A hash: fields with values, and perhaps deadlines. Only a large hash can hold a deadline. */
public final class HashValue extends UnorderedValue {
  private static final int STRIDE = 2;

  private HashValue(OpenValue<LargeElements> open, long now) {
    super(open, HASH, now);
  }

  /** Reads every field, expired or not. */
  public static HashValue of(Entry entry) {
    return of(entry.store(), entry, BEFORE_ALL);
  }

  /** Reads a hash or an absent key, and passes over fields whose deadline is before {@code now}. */
  public static HashValue of(Store store, @Nullable Entry entry, long now) {
    return new HashValue(OpenValue.read(store, entry, HASH, LargeElements.class), now);
  }

  /** Edits a hash or an absent key. Expired fields are there like any other. */
  public static HashValue edit(Keyspace keyspace, Key key) {
    return new HashValue(OpenValue.write(keyspace, key, HASH, LargeElements.class), BEFORE_ALL);
  }

  /** Sets a field's value and deadline, and returns whether the field is new. */
  public boolean put(ArrayBytes field, Bytes value, long deadline) {
    if (open.large() == null
        && deadline == NO_DEADLINE
        && value.length() <= OpenValue.MAX_PACKED_BYTES) {
      Packed packed = open.packed();
      int at = packed.find(Packed.FIRST, STRIDE, field);
      if (tryPutPacked(at, field, value.onHeap())) {
        return at == Packed.NOT_FOUND;
      }
    }
    return promoted().put(field, value, deadline);
  }

  /** Sets or removes the deadline of a field, if that exists. */
  public void setDeadline(ArrayBytes field, long deadline) {
    Element element = find(field);
    if (element != null && element.deadline() != deadline) {
      Bytes value = element.value();
      promoted().put(field, value, deadline);
    }
  }

  /** Like {@link Keyspace#collectExpired}, for fields. */
  public boolean collectExpired(long now, Consumer<Element> visitor) {
    LargeElements large = open.large();
    return large != null && large.collectExpired(now, field -> visitor.accept(at(large, field)));
  }

  @Override
  long mostPacked() {
    return threshold(Threshold.HASH_ENTRIES);
  }

  @Override
  ElementForm packedForm() {
    return new PackedElements(open.packed(), STRIDE);
  }

  private boolean tryPutPacked(int fieldAt, ArrayBytes field, ArrayBytes value) {
    Packed packed = open.packed();
    boolean added = fieldAt == Packed.NOT_FOUND;
    PackedItems items = added ? packed.items().add(field).add(value) : packed.items().add(value);
    int at = added ? packed.end() : packed.next(fieldAt);
    int size = packed.count() / STRIDE + (added ? 1 : 0);
    int bytes = packed.end() + items.encoded().length() - (added ? 0 : packed.next(at) - at);
    boolean isLong = !isShort(field) || !isShort(value);
    if (size > threshold(Threshold.HASH_ENTRIES)
        || !packed.fits(items)
        || !open.staysPacked(isLong, size, bytes)) {
      return false;
    }
    packed.replace(at, added ? 0 : 1, items);
    if (isLong) {
      open.noteLongElement();
    }
    return true;
  }

  private boolean isShort(Bytes bytes) {
    return bytes.length() <= threshold(Threshold.HASH_VALUE_BYTES);
  }
}
