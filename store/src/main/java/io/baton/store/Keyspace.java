package io.baton.store;

import static io.baton.store.memory.Memory.NULL;
import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.Bytes;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one database or staging area, in slots.
 *
 * <p>It knows no clock: an expired entry is returned like any other. A write may throw {@code
 * StoreFullException}, and has then changed nothing. To be rid of a keyspace, {@link #clear} it.
 * Keyspaces that exchange keys or slots must belong to the same store.
 */
public final class Keyspace {
  public static final long NO_DEADLINE = -1;

  /** The longest key or string. */
  public static final int MAX_STRING_BYTES = 512 << 20;

  private final Store store;
  private final Slots slots;
  private final Entry cursor;
  private final Strings strings;
  private final Scanner scanner;
  private final ExpirySweep expiry;

  Keyspace(Store store, int slotCount) {
    this.store = store;
    slots = new Slots(store, slotCount);
    cursor = new Entry(store);
    strings = new Strings(this);
    scanner = new Scanner(slots, cursor);
    expiry = new ExpirySweep();
  }

  /** Tells of each key that a write adds. The listener must not use the store. */
  public void whenKeyIsAdded(Consumer<Key> listener) {
    slots.whenKeyIsAdded(listener);
  }

  public Store store() {
    return store;
  }

  public @Nullable Entry find(Key key) {
    long entry = slots.find(key);
    return entry == NULL ? null : cursor.moveTo(entry, key.slot());
  }

  /** Replaces whatever the key holds, and its deadline. */
  public void setString(Key key, Bytes value, long deadline) {
    checkFits(0, value);
    strings.set(key, value, deadline);
    expiry.expect(deadline);
  }

  /**
   * Writes over or beyond part of a string, at a cost that depends on the part alone. It creates an
   * absent key, fills a gap with zeros and keeps the deadline.
   */
  public void writeString(Key key, int offset, Bytes part) {
    checkFits(offset, part);
    strings.write(key, offset, part);
  }

  /** Says how many keys a slot that is being loaded will have, which makes that faster. */
  public void expect(int slot, long keys) {
    slots.tableToChange(slot).expect(keys);
  }

  public int slotCount() {
    return slots.count();
  }

  /** Sets or removes a key's deadline, and returns whether the key exists. */
  public boolean setDeadline(Key key, long deadline) {
    long entry = slots.find(key);
    if (entry == NULL) {
      return false;
    }
    if (EntryBlock.deadline(entry) != deadline) {
      KeyTable table = slots.tableToChange(key.slot());
      if (deadline != NO_DEADLINE && EntryBlock.hasDeadline(entry) && table.isPrivate(entry)) {
        table.moveDeadline(key, entry, deadline);
      } else {
        slots.link(key, entry, EntryBlock.createLike(store, entry, key, deadline));
      }
      expiry.expect(deadline);
    }
    return true;
  }

  /** Returns whether the key existed. */
  public boolean delete(Key key) {
    long entry = slots.find(key);
    if (entry == NULL) {
      return false;
    }
    LargeValue value = store.largeValues().of(entry);
    slots.unlink(key, entry);
    store.largeValues().drop(value);
    return true;
  }

  /** Moves the value and deadline of a key, if it exists, over whatever {@code to} holds. */
  public void rename(Key from, Keyspace target, Key to) {
    checkSameStore(target);
    long entry = slots.find(from);
    long replaced = target.slots.find(to);
    if (entry != NULL && entry != replaced) {
      long deadline = EntryBlock.deadline(entry);
      slots.tableToChange(from.slot()).prepareRemoval(from);
      long renamed = EntryBlock.createLike(store, entry, to, deadline);
      target.slots.overwrite(to, replaced, renamed);
      EntryBlock.setUsage(renamed, EntryBlock.usage(entry));
      target.expiry.expect(EntryBlock.dueTime(store, entry));
      slots.unlink(from, entry);
    }
  }

  /** Copies the value and deadline of a key, if it exists, over whatever {@code to} holds. */
  public void copy(Key from, Keyspace target, Key to) {
    checkSameStore(target);
    long entry = slots.find(from);
    long replaced = target.slots.find(to);
    if (entry != NULL && entry != replaced) {
      long deadline = EntryBlock.deadline(entry);
      LargeValue value = store.largeValues().of(entry);
      if (value == null) {
        target.slots.overwrite(to, replaced, EntryBlock.createLike(store, entry, to, deadline));
      } else {
        target.slots.overwrite(to, replaced, value.copy(), deadline);
      }
      target.expiry.expect(EntryBlock.dueTime(store, entry));
    }
  }

  public long size() {
    return slots.size();
  }

  public long size(int slot) {
    return slots.size(slot);
  }

  public long sizeWithDeadline() {
    return slots.sizeWithDeadline();
  }

  public boolean hasFieldDeadlines() {
    return slots.sizeWithFieldDeadlines() > 0;
  }

  /** The memory allocated for a slot's keys, values and table. */
  public long bytes(int slot) {
    KeyTable table = slots.table(slot);
    return table == null ? 0 : table.bytes();
  }

  /** The same for all slots. It visits only those that have keys. */
  public long bytes() {
    long sum = 0;
    for (int slot = slots.nextOccupied(0);
        slot < slots.count();
        slot = slots.nextOccupied(slot + 1)) {
      sum += bytes(slot);
    }
    return sum;
  }

  /**
   * Visits about {@code count} entries, and returns the cursor to go on from. A scan starts and
   * ends with cursor 0, and visits every key that is present throughout at least once.
   */
  public long scan(long cursor, int count, EntryVisitor visitor) {
    return scanner.scan(cursor, count, visitor);
  }

  /** Like {@link #scan}, for one slot. */
  public long scanSlot(int slot, long cursor, int count, EntryVisitor visitor) {
    return scanner.scanSlot(slot, cursor, count, visitor);
  }

  /** Visits every entry of a slot in one step. The visitor must change nothing. */
  public void forEachIn(int slot, EntryVisitor visitor) {
    if (size(slot) == 0) {
      return;
    }
    long root = requireNonNull(slots.table(slot)).root();
    EntryBatch batch = store.keyBatch();
    long position = 0;
    do {
      long page = Branch.pageAt(root, position);
      position = Page.collect(page, position, EntryBatch.GOOD_SIZE, /* onlyTimed= */ false, batch);
      batch.touchWhole();
      for (int i = 0; i < batch.size(); i++) {
        visitor.visit(cursor.moveTo(batch.get(i), slot));
      }
    } while (position != 0);
  }

  /** Returns null if the keyspace is empty. */
  public @Nullable Entry random(RandomGenerator random) {
    if (slots.size() == 0) {
      return null;
    }
    int slot = slots.slotOfRank(random.nextLong(slots.size()));
    return cursor.moveTo(requireNonNull(slots.table(slot)).randomEntry(random), slot);
  }

  /**
   * Takes one bounded step in search of entries whose deadline is before {@code now}, and of hashes
   * in which a field's may be. An entry that the caller does not then delete is visited again by a
   * later step.
   *
   * @return whether more are probably due, so that another step is worth taking at once
   */
  public boolean collectExpired(long now, IntPredicate slotAllowed, EntryVisitor visitor) {
    return slots.hasDeadlines()
        && expiry.step(
            slots, now, slotAllowed, (slot, entry) -> visitor.visit(cursor.moveTo(entry, slot)));
  }

  /** Empties a slot at once. {@link Store#reclaim} frees its memory. */
  public void dropSlot(int slot) {
    drop(slots.swap(slot, null));
  }

  /** Empties a range of slots, both ends included, far faster than one by one. */
  public void dropSlots(int first, int last) {
    for (int slot = first; slot <= last && slots.isWritten(); ) {
      int dropped = slots.dropGroup(slot, last);
      if (dropped == 0 && slots.table(slot) != null) {
        dropSlot(slot);
      }
      slot += Math.max(dropped, 1);
    }
  }

  /** Empties every slot at once. {@link Store#reclaim} frees their memory. */
  public void clear() {
    dropSlots(0, slots.count() - 1);
  }

  /** Hands a slot's keys to another keyspace in constant time, and drops those it had there. */
  public void moveSlot(int slot, Keyspace target) {
    checkSameStore(target);
    KeyTable table = slots.swap(slot, null);
    drop(target.slots.swap(slot, table));
    if (table != null && table.timedSize() > 0) {
      target.expiry.expect(Long.MIN_VALUE);
    }
  }

  /** Moves a range of slots, both ends included, far faster than one by one. */
  public void moveSlots(int first, int last, Keyspace target) {
    checkSameStore(target);
    if (!slots.isWritten()) {
      target.dropSlots(first, last);
      return;
    }
    for (int slot = first; slot <= last; ) {
      int moved = slots.moveGroup(slot, last, target.slots);
      if (moved == 0) {
        moveSlot(slot, target);
      }
      slot += Math.max(moved, 1);
    }
    if (target.slots.hasDeadlines()) {
      target.expiry.expect(Long.MIN_VALUE);
    }
  }

  /** Freezes one slot, in constant time. The caller must close the view. */
  public FrozenSlot freeze(int slot) {
    return new FrozenSlot(store, slot, slots.table(slot));
  }

  /** Freezes every slot at one instant, without visiting any. The caller must close the view. */
  public FrozenKeyspace freeze() {
    return slots.freeze();
  }

  /** Takes note of the deadlines that the large value of a private entry has now. */
  void noteFieldDeadlines(Key key, long entry, LargeValue value) {
    slots.noteFieldDeadlines(key, entry, value.hasFieldDeadlines());
    expiry.expect(value.earliestFieldDeadline());
  }

  Slots slots() {
    return slots;
  }

  @Nullable KeyTable table(int slot) {
    return slots.table(slot);
  }

  private void drop(@Nullable KeyTable table) {
    if (table != null && table.root() != NULL) {
      table
          .pins()
          .retire(
              DroppedTable.ofKeys(store, table.root(), store.epoch()),
              table.bytes(),
              store.epoch());
    }
  }

  private void checkSameStore(Keyspace other) {
    if (other.store != store) {
      throw new IllegalArgumentException("the keyspaces belong to different stores");
    }
  }

  private static void checkFits(int offset, Bytes part) {
    if (offset < 0 || part.length() > MAX_STRING_BYTES - offset) {
      throw new IllegalArgumentException(
          part.length() + " bytes at offset " + offset + " do not fit in a string of 512 MB");
    }
  }
}
