package io.baton.store;

import static io.baton.store.Keyspace.NO_DEADLINE;
import static io.baton.store.memory.Memory.NULL;
import static java.util.Objects.requireNonNull;

import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The collection that a key holds, opened for reading or for writing. It is either {@link #packed}
 * in the key's block or {@link #large}, and every change to either goes through here, which keeps
 * views, deadlines and byte counts right.
 *
 * <p>One that reads is valid until its key changes or its view moves on. One that writes must be
 * the only way in which its key is used until it is closed. Other keys may be used meanwhile.
 *
 * @param <L> the type's large form
 */
@Internal
public final class OpenValue<L extends LargeValue> {
  /** All that an entry's 16 bits of length allow. */
  public static final int MAX_PACKED_BYTES = 0xffff;

  // A value with a long element stays packed up to these. Beyond them the large form's hundred or
  // two bytes hardly count, and a write would copy too much.
  private static final int MAX_ELEMENTS_WITH_LONG = 32;
  private static final int MAX_BYTES_WITH_LONG = 4096;

  private record Place(Keyspace keyspace, Key key) {
    Slots slots() {
      return keyspace.slots();
    }
  }

  private final Store store;
  private final ValueType type;
  private final Class<L> largeClass;
  private final @Nullable Place place;
  private final Packed packed = new Packed(this);
  private long entry;
  private long address;
  private int length;
  private @Nullable L large;

  /** The large value's size as its slot's table has counted it. */
  private long countedBytes;

  private OpenValue(
      Store store, long entry, ValueType type, Class<L> largeClass, @Nullable Place place) {
    if (entry != NULL && EntryBlock.type(entry) != type) {
      throw new IllegalArgumentException("the key holds no " + type.label());
    }
    this.store = store;
    this.type = type;
    this.largeClass = largeClass;
    this.place = place;
    moveTo(entry);
  }

  /** Opens the value of an entry of this type, from a keyspace or a view. */
  public static <L extends LargeValue> OpenValue<L> read(
      Entry entry, ValueType type, Class<L> large) {
    return new OpenValue<>(entry.store(), entry.block(), type, large, null);
  }

  /** The same, where null stands for an absent key. */
  public static <L extends LargeValue> OpenValue<L> read(
      Store store, @Nullable Entry entry, ValueType type, Class<L> large) {
    return new OpenValue<>(store, entry == null ? NULL : entry.block(), type, large, null);
  }

  /** Opens a key that is absent or has this type. That alone changes and copies nothing. */
  public static <L extends LargeValue> OpenValue<L> write(
      Keyspace keyspace, Key key, ValueType type, Class<L> large) {
    Slots slots = keyspace.slots();
    return new OpenValue<>(
        keyspace.store(), slots.find(key), type, large, new Place(keyspace, key));
  }

  public Store store() {
    return store;
  }

  public boolean exists() {
    return entry != NULL;
  }

  /** The value while {@link #large} is null. */
  public Packed packed() {
    return packed;
  }

  /** Whether it is packed although an element has been above its type's threshold. */
  public boolean hadLongElement() {
    return entry != NULL && EntryBlock.hadLongElement(entry);
  }

  /** Whether long elements, old or new, allow it to be packed at this size. */
  public boolean staysPacked(boolean addsLongElement, long elements, long bytes) {
    return !(addsLongElement || hadLongElement())
        || (elements <= MAX_ELEMENTS_WITH_LONG && bytes <= MAX_BYTES_WITH_LONG);
  }

  /** Follows the write of a long element into the packed form. */
  public void noteLongElement() {
    EntryBlock.setHadLongElement(entry);
  }

  /** The large form, for reading, or null if the value is packed or absent. */
  public @Nullable L large() {
    return large;
  }

  /** The large form with a root that no view sees: the same one, or its fork. */
  public L largeToChange() {
    L root = requireNonNull(large);
    KeyTable table = tableToChange();
    if (!root.isPrivate()) {
      if (!table.isPrivate(entry)) {
        link(EntryBlock.createLike(store, entry, place().key(), deadline()));
      }
      root = largeClass.cast(root.fork());
      EntryBlock.setRoot(entry, root.root());
      large = root;
    }
    return root;
  }

  /** Puts a new large value in the place of the packed or absent one, or frees it if that fails. */
  public void promote(L value) {
    Place at = place();
    at.slots().overwrite(at.key(), entry, value, deadline());
    moveTo(at.slots().find(at.key()));
  }

  /** Ends a write, even a failed one, and deletes the key if told to. It needs no memory. */
  public void close(boolean delete) {
    if (place == null || entry == NULL) {
      return;
    }
    if (large != null && large.bytes() != countedBytes) {
      tableToChange().grewBy(large.bytes() - countedBytes);
      countedBytes = large.bytes();
    }
    if (delete) {
      place.slots().unlink(place.key(), entry);
      store.largeValues().drop(large);
      moveTo(NULL);
    } else if (large != null
        && (large.hasFieldDeadlines() || EntryBlock.hasFieldDeadlines(entry))
        && large.isPrivate()) {
      place.keyspace().noteFieldDeadlines(place.key(), entry, large);
    }
  }

  /** Where the packed bytes are. Only {@link #reshape} makes them writable. */
  public long address() {
    return address;
  }

  public int length() {
    return length;
  }

  /**
   * Replaces {@code removed} packed bytes with {@code added} that the caller fills in: in place if
   * the block's size class stays and no view sees it, and otherwise in a new block.
   */
  public void reshape(int at, int removed, int added) {
    int tail = length - at - removed;
    int newLength = at + added + tail;
    if (entry != NULL
        && tableToChange().isPrivate(entry)
        && EntryBlock.tryResizeValue(entry, newLength)) {
      if (added != removed) {
        Memory.copy(address + at + removed, address + at + added, tail);
      }
      length = newLength;
      return;
    }
    long fresh = EntryBlock.create(store, place().key(), type, newLength, deadline());
    long target = EntryBlock.valueAddress(fresh);
    Memory.copy(address, target, at);
    Memory.copy(address + at + removed, target + at + added, tail);
    if (hadLongElement()) {
      EntryBlock.setHadLongElement(fresh);
    }
    link(fresh);
  }

  private void link(long fresh) {
    place().slots().link(place().key(), entry, fresh);
    moveTo(fresh);
  }

  private void moveTo(long block) {
    entry = block;
    address = block == NULL ? NULL : EntryBlock.valueAddress(block);
    length = block == NULL ? 0 : EntryBlock.valueLength(block);
    large = block == NULL ? null : largeClass.cast(store.largeValues().of(block));
    countedBytes = large == null ? 0 : large.bytes();
  }

  private long deadline() {
    return entry == NULL ? NO_DEADLINE : EntryBlock.deadline(entry);
  }

  private KeyTable tableToChange() {
    return place().slots().tableToChange(place().key().slot());
  }

  private Place place() {
    return requireNonNull(place, "the value was opened for reading");
  }
}
