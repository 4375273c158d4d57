package io.baton.store;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Budget;

/** The table of one slot's keys, whose entries are {@link EntryBlock}s. */
final class KeyTable extends PagedTable {
  private long root;
  private long size;
  private long timedSize;
  private long bytes;
  private long sizeWithDeadline;
  private long sizeWithFieldDeadlines;

  KeyTable(Store store, Pins pins) {
    super(store, pins);
  }

  @Override
  long root() {
    return root;
  }

  @Override
  void setRoot(long node) {
    root = node;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public long timedSize() {
    return timedSize;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  void addToSizes(long entries, long timedEntries) {
    size += entries;
    timedSize += timedEntries;
  }

  @Override
  void grewBy(long change) {
    bytes += change;
  }

  long sizeWithDeadline() {
    return sizeWithDeadline;
  }

  long sizeWithFieldDeadlines() {
    return sizeWithFieldDeadlines;
  }

  /** Returns the key's entry, or {@code Memory.NULL}. */
  long find(Key key) {
    return find(store.hash(key), key);
  }

  /** Whether no view sees the entry, so that it may change in place. */
  boolean isPrivate(long entry) {
    return !isSeen(EntryBlock.birth(entry));
  }

  /** Changes the deadline of a private entry that has one. */
  void moveDeadline(Key key, long entry, long deadline) {
    assert isPrivate(entry) : "an entry changes under a view";
    EntryBlock.setDeadline(entry, deadline);
    Page.expectDeadline(pageAt(store.hash(key)), deadline);
  }

  /** Takes note of the deadlines that the large value of a private entry has now. */
  void noteFieldDeadlines(Key key, long entry, boolean hasAny) {
    sizeWithFieldDeadlines += (hasAny ? 1 : 0) - (EntryBlock.hasFieldDeadlines(entry) ? 1 : 0);
    EntryBlock.setHasFieldDeadlines(entry, hasAny);
    retime(store.hash(key), entry);
  }

  /** Ensures that removing this key will need no memory, even after one other write. */
  void prepareRemoval(Key key) {
    privatePageAt(store.hash(key));
  }

  @Override
  boolean hasKey(long entry, ArrayBytes key) {
    return EntryBlock.hasKey(entry, key);
  }

  @Override
  long hashOf(long entry) {
    return store.hashAt(EntryBlock.keyAddress(entry), EntryBlock.keyLength(entry));
  }

  @Override
  int allocatedBytes(long entry) {
    return EntryBlock.allocatedBytes(entry);
  }

  @Override
  boolean isTimed(long entry) {
    return EntryBlock.hasDeadline(entry) || EntryBlock.hasFieldDeadlines(entry);
  }

  @Override
  long dueTime(long entry) {
    return EntryBlock.dueTime(store, entry);
  }

  @Override
  void admitted(long entry) {
    count(entry, 1);
  }

  @Override
  void dismissed(long bucket) {
    long entry = Bucket.entry(bucket);
    count(entry, -1);
    if (isPrivate(entry)) {
      EntryBlock.free(store, entry);
    } else {
      pins().retire(entry, EntryBlock.size(entry), EntryBlock.birth(entry));
    }
  }

  /** A root moves with its key. The {@link Defragmenter} comes back for the rest of the value. */
  @Override
  long relocate(long entry, Budget budget) {
    LargeValue value = store.largeValues().of(entry);
    if (value != null) {
      EntryBlock.setRoot(entry, value.relocateRoot());
    }
    long moved = super.relocate(entry, budget);
    store.countRelocatedKey(moved != entry);
    return moved;
  }

  /** Adds an entry to the totals, or with a sign of -1 takes it out of them. */
  private void count(long entry, int sign) {
    LargeValue value = store.largeValues().of(entry);
    grewBy(sign * (EntryBlock.allocatedBytes(entry) + (value == null ? 0 : value.bytes())));
    sizeWithDeadline += EntryBlock.hasDeadline(entry) ? sign : 0;
    sizeWithFieldDeadlines += EntryBlock.hasFieldDeadlines(entry) ? sign : 0;
  }
}
