package io.baton.store;

import static io.baton.store.memory.Memory.NULL;

import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A keyspace's tables, one for each slot that has been written, and their totals. */
final class Slots implements ExpirySweep.Tables {
  /** Keys are also counted by groups of slots, to skip empty slots and to pick a key fairly. */
  private static final int GROUP = 128;

  private static final @Nullable KeyTable[] NO_TABLES = new KeyTable[GROUP];

  /** Most databases stay empty. Until its first write, a keyspace reads these. */
  private static final @Nullable KeyTable[] UNWRITTEN_TABLES = new KeyTable[128 * GROUP];

  private static final long[] UNWRITTEN_GROUPS = new long[UNWRITTEN_TABLES.length / GROUP];

  private final Store store;
  private final int count;
  private @Nullable KeyTable[] tables = UNWRITTEN_TABLES;
  private long[] groupSizes = UNWRITTEN_GROUPS;
  private long[] groupSizesWithDeadline = UNWRITTEN_GROUPS;
  private long[] groupSizesWithFieldDeadlines = UNWRITTEN_GROUPS;
  private final List<FrozenKeyspace> views = new ArrayList<>();
  private Consumer<Key> whenAdded = _ -> {};
  private long size;
  private long sizeWithDeadline;
  private long sizeWithFieldDeadlines;

  Slots(Store store, int count) {
    this.store = store;
    this.count = Objects.checkIndex(count, UNWRITTEN_TABLES.length + 1);
  }

  /** Whether it has ever had a table. */
  @SuppressWarnings("ReferenceEquality") // The array is shared until the first write.
  boolean isWritten() {
    return groupSizes != UNWRITTEN_GROUPS;
  }

  @Override
  public int count() {
    return count;
  }

  long size() {
    return size;
  }

  long size(int slot) {
    KeyTable table = tables[slot];
    return table == null ? 0 : table.size();
  }

  long sizeWithDeadline() {
    return sizeWithDeadline;
  }

  /** Whether any key or field has a deadline. */
  boolean hasDeadlines() {
    return sizeWithDeadline + sizeWithFieldDeadlines > 0;
  }

  long sizeWithFieldDeadlines() {
    return sizeWithFieldDeadlines;
  }

  /** A slot's table, for reading. */
  @Override
  public @Nullable KeyTable table(int slot) {
    store.checkOpen();
    return tables[slot];
  }

  /** A slot's table, pinned by every view that must not see the coming change. */
  KeyTable tableToChange(int slot) {
    KeyTable table = table(slot);
    captureInViews(slot);
    if (table == null) {
      prepareToWrite();
      table = new KeyTable(store, new Pins(store));
      tables[slot] = table;
    }
    return table;
  }

  /** Returns the key's entry, or {@code Memory.NULL}. */
  long find(Key key) {
    KeyTable table = table(key.slot());
    return table == null ? NULL : table.find(key);
  }

  /** Puts a new entry in the place of {@code old}, if any, or frees it if that fails. */
  void link(Key key, long old, long entry) {
    KeyTable table = tableToChange(key.slot());
    EntryBlock.setUsage(entry, old == NULL ? store.usageRule().created() : EntryBlock.usage(old));
    count(key.slot(), table, -1);
    try {
      if (old == NULL) {
        table.insert(store.hash(key), entry);
      } else {
        table.replace(store.hash(key), old, entry);
      }
    } catch (StoreFullException e) {
      EntryBlock.free(store, entry);
      throw e;
    } finally {
      count(key.slot(), table, 1);
    }
    if (old == NULL) {
      whenAdded.accept(key);
    }
  }

  void whenKeyIsAdded(Consumer<Key> listener) {
    whenAdded = listener;
  }

  /** Like {@link #link}, and disposes of the old entry's value too. */
  void overwrite(Key key, long old, long entry) {
    LargeValue oldValue = old == NULL ? null : store.largeValues().of(old);
    link(key, old, entry);
    store.largeValues().drop(oldValue);
  }

  /** Like {@link #overwrite}, for a new large value, which is freed if this fails. */
  void overwrite(Key key, long old, LargeValue value, long deadline) {
    try {
      overwrite(key, old, EntryBlock.createLarge(store, key, value, deadline));
    } catch (StoreFullException e) {
      value.freeNow();
      throw e;
    }
  }

  /** Removes an entry, and leaves its large value to the caller. */
  void unlink(Key key, long entry) {
    KeyTable table = tableToChange(key.slot());
    count(key.slot(), table, -1);
    try {
      table.remove(store.hash(key), entry);
    } finally {
      count(key.slot(), table, 1);
    }
  }

  /** Like {@link KeyTable#noteFieldDeadlines}. */
  void noteFieldDeadlines(Key key, long entry, boolean hasAny) {
    KeyTable table = tableToChange(key.slot());
    count(key.slot(), table, -1);
    table.noteFieldDeadlines(key, entry, hasAny);
    count(key.slot(), table, 1);
  }

  /** Gives a slot another table, or none, and returns the one that it had. */
  @Nullable KeyTable swap(int slot, @Nullable KeyTable table) {
    KeyTable old = table(slot);
    if (old == null && table == null) {
      return null;
    }
    prepareToWrite();
    captureInViews(slot);
    tables[slot] = table;
    if (old != null) {
      count(slot, old, -1);
    }
    assert groupSizes[slot / GROUP] >= 0 && sizeWithDeadline <= size
        : "the counts of keys are wrong";
    if (table != null) {
      count(slot, table, 1);
    }
    return old;
  }

  /**
   * Moves the group that begins at a slot without visiting its tables, if it lies within {@code
   * last}, no view must be told, and the target has no key in it. Returns how many slots moved.
   */
  int moveGroup(int first, int last, Slots target) {
    int group = first / GROUP;
    if (!isGroupWithin(first, last)
        || target.groupSizes[group] != 0
        || !views.isEmpty()
        || !target.views.isEmpty()) {

      return 0;
    }
    prepareToWrite();
    target.prepareToWrite();
    // The target's empty tables come here, so that none is lost unfreed.
    @Nullable KeyTable[] empty = Arrays.copyOfRange(target.tables, first, first + GROUP);
    System.arraycopy(tables, first, target.tables, first, GROUP);
    System.arraycopy(empty, 0, tables, first, GROUP);
    target.countGroup(
        group,
        groupSizes[group],
        groupSizesWithDeadline[group],
        groupSizesWithFieldDeadlines[group]);
    uncountGroup(group);
    return GROUP;
  }

  /** Like {@link #moveGroup}, but queues the group as garbage, and only if no view is open. */
  int dropGroup(int first, int last) {
    store.checkOpen();
    if (!isGroupWithin(first, last) || store.allPins().sees(0) || !views.isEmpty()) {
      return 0;
    }
    @Nullable KeyTable[] dropped = Arrays.copyOfRange(tables, first, first + GROUP);
    if (!Arrays.equals(dropped, NO_TABLES)) {
      System.arraycopy(NO_TABLES, 0, tables, first, GROUP);
      uncountGroup(first / GROUP);
      store.discard(new DroppedSlots(store, dropped));
    }
    return GROUP;
  }

  /** The first slot from this one on that has a key, or {@link #count} if there is none. */
  @Override
  public int nextOccupied(int from) {
    int slot = from;
    while (slot < count && size(slot) == 0) {
      slot = groupSizes[slot / GROUP] == 0 ? (slot / GROUP + 1) * GROUP : slot + 1;
    }
    return Math.min(slot, count);
  }

  /** The slot of the key with this rank, counting through the slots in order. */
  int slotOfRank(long rank) {
    long left = rank;
    int group = 0;
    while (left >= groupSizes[group]) {
      left -= groupSizes[group++];
    }
    int slot = group * GROUP;
    while (left >= size(slot)) {
      left -= size(slot++);
    }
    return slot;
  }

  FrozenKeyspace freeze() {
    FrozenKeyspace view = new FrozenKeyspace(store, this);
    views.add(view);
    return view;
  }

  void forget(FrozenKeyspace view) {
    views.remove(view);
  }

  private void prepareToWrite() {
    if (!isWritten()) {
      tables = new KeyTable[count];
      groupSizes = new long[Math.ceilDiv(count, GROUP)];
      groupSizesWithDeadline = new long[groupSizes.length];
      groupSizesWithFieldDeadlines = new long[groupSizes.length];
    }
  }

  private static boolean isGroupWithin(int first, int last) {
    return first % GROUP == 0 && last - first >= GROUP - 1;
  }

  private void uncountGroup(int group) {
    countGroup(
        group,
        -groupSizes[group],
        -groupSizesWithDeadline[group],
        -groupSizesWithFieldDeadlines[group]);
  }

  private void captureInViews(int slot) {
    for (int i = 0; i < views.size(); i++) {
      views.get(i).capture(slot);
    }
  }

  /** Adds a table to the totals, or with a sign of -1 takes it out of them. */
  private void count(int slot, KeyTable table, int sign) {
    countGroup(
        slot / GROUP,
        sign * table.size(),
        sign * table.sizeWithDeadline(),
        sign * table.sizeWithFieldDeadlines());
  }

  private void countGroup(int group, long keys, long keysWithDeadline, long withFieldDeadlines) {
    size += keys;
    sizeWithDeadline += keysWithDeadline;
    groupSizes[group] += keys;
    groupSizesWithDeadline[group] += keysWithDeadline;
    sizeWithFieldDeadlines += withFieldDeadlines;
    groupSizesWithFieldDeadlines[group] += withFieldDeadlines;
  }
}
