package io.baton.store;

import io.baton.store.bytes.ArrayBytes;

/** The table of one slot's keys, whose entries are {@link EntryBlock}s. */
final class KeyTable extends PagedTable {
  private long sizeWithDeadline;
  private long sizeWithFieldDeadlines;

  KeyTable(Store store, Pins pins) {
    super(store, pins);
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
    pageAt(store.hash(key)).expectDeadline(deadline);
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
    pins().reserveRoom(2);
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
  boolean mayBeSeen(long entry) {
    return !isPrivate(entry);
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
      pins().retireEntry(entry);
    }
  }

  /** Adds an entry to the totals, or with a sign of -1 takes it out of them. */
  private void count(long entry, int sign) {
    LargeValue value = store.largeValues().of(entry);
    grewBy(sign * (EntryBlock.allocatedBytes(entry) + (value == null ? 0 : value.bytes())));
    sizeWithDeadline += EntryBlock.hasDeadline(entry) ? sign : 0;
    sizeWithFieldDeadlines += EntryBlock.hasFieldDeadlines(entry) ? sign : 0;
  }
}
