package io.baton.store;

import static io.baton.store.Bucket.EMPTY;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;
import io.baton.store.memory.RetiredBlock;
import io.baton.store.memory.SizeClasses;
import java.util.random.RandomGenerator;

/**
 * A leaf of a {@link PagedTable}: off-heap buckets for the hashes that share their first {@code
 * depth} bits.
 *
 * <p>Probing is linear, and the buckets are kept sorted by tag. A search therefore ends at the
 * first greater tag, resizing reads no entry, and a table can be walked in the order of its hashes.
 * Probes do not wrap around: they run into spare buckets at the end, the last of which stays empty.
 */
@Internal
public final class Page implements TableNode {
  static final int MAX_BUCKETS = SizeClasses.LARGEST / Long.BYTES;
  private static final int MIN_BUCKETS = 6;

  // A page is made at the first load, and made anew when it passes either of the others.
  private static final int INITIAL_LOAD_PERCENT = 71;
  private static final int MAX_LOAD_PERCENT = 85;
  private static final int MIN_LOAD_PERCENT = 25;

  private final int buckets;
  private final int homes;
  private final long start;
  private final int depth;
  private final long birth;
  private long address;
  private int lastHome;
  private int count;
  private long earliestDeadline;
  private int listIndex;

  /** Makes a page of the buckets {@code sorted[from, to)}, with room for more. */
  Page(Store store, long start, int depth, LongStack sorted, int from, int to) {
    count = to - from;
    int wanted = Math.min(MIN_BUCKETS + count * 100 / INITIAL_LOAD_PERCENT, MAX_BUCKETS);
    buckets = SizeClasses.round(wanted * Long.BYTES) / Long.BYTES;
    homes = buckets - 1 - (int) Math.sqrt(buckets) / 2;
    lastHome = homes - 1;
    address = store.allocator().allocate(bytes());
    birth = store.epoch();
    earliestDeadline = Long.MAX_VALUE;
    this.start = start;
    this.depth = depth;
    Memory.zero(address, bytes());
    int next = 0;
    for (int i = from; i < to; i++) {
      long bucket = sorted.get(i);
      // Deleting in scan order leaves only high tags, which would overflow the end of the page.
      // Lowering the last home makes them start earlier.
      int latest = homes - (to - i);
      if (homeOf(Bucket.tag(bucket)) > latest) {
        lastHome = latest;
      }
      next = Math.max(next, homeOf(Bucket.tag(bucket)));
      set(next++, bucket);
    }
    assert isSorted() : "the buckets are out of order";
  }

  /** The first hash of this page's range. */
  long start() {
    return start;
  }

  /** The first hash of the next page, or zero after the last page. */
  long end() {
    return start + (Long.MIN_VALUE >>> depth << 1);
  }

  int depth() {
    return depth;
  }

  long birth() {
    return birth;
  }

  int count() {
    return count;
  }

  int bytes() {
    return buckets * Long.BYTES;
  }

  boolean isSparse() {
    return count == 0 || count * 100 < (buckets - 2 * MIN_BUCKETS) * MIN_LOAD_PERCENT;
  }

  /** No entry here has an earlier deadline. Views do not read this, so it changes in place. */
  long earliestDeadline() {
    return earliestDeadline;
  }

  void setEarliestDeadline(long deadline) {
    earliestDeadline = deadline;
  }

  void expectDeadline(long deadline) {
    earliestDeadline = Math.min(earliestDeadline, deadline);
  }

  /** Where its table's list of pages has it. Views do not read this either. */
  int listIndex() {
    return listIndex;
  }

  void setListIndex(int index) {
    listIndex = index;
  }

  /** Returns the key's entry, or {@link Memory#NULL}. */
  long find(long hash, ArrayBytes key, PagedTable table) {
    int tag = Bucket.tagOf(hash, depth);
    for (int index = seek(tag); ; index++) {
      long bucket = get(index);
      if (bucket == EMPTY || Bucket.tag(bucket) != tag) {
        return Memory.NULL;
      }
      if (table.hasKey(Bucket.entry(bucket), key)) {
        return Bucket.entry(bucket);
      }
    }
  }

  /** Where a search for this hash starts. */
  long homeAddress(long hash) {
    return addressOf(homeOf(Bucket.tagOf(hash, depth)));
  }

  /** The entry that a search would compare first, or {@link Memory#NULL}. */
  long candidate(long hash) {
    int tag = Bucket.tagOf(hash, depth);
    long bucket = get(seek(tag));
    return Bucket.tag(bucket) == tag ? Bucket.entry(bucket) : Memory.NULL;
  }

  /** Adds an entry whose key is absent, unless the page is too full. */
  boolean tryInsert(long hash, long entry, boolean timed) {
    if (count * 100 >= homes * MAX_LOAD_PERCENT) {
      return false;
    }
    int tag = Bucket.tagOf(hash, depth);
    int index = seek(tag);
    int gap = index;
    while (get(gap) != EMPTY) {
      gap++;
    }
    if (gap == buckets - 1) {
      return false;
    }
    for (; gap > index; gap--) {
      set(gap, get(gap - 1));
    }
    set(index, Bucket.of(tag, entry, timed));
    count++;
    return true;
  }

  /** Returns the bucket that it replaced. */
  public long replace(long hash, long old, long entry, boolean timed) {
    int index = indexOf(hash, old);
    long replaced = get(index);
    set(index, Bucket.of(Bucket.tag(replaced), entry, timed));
    return replaced;
  }

  /** Returns the bucket that it removed. */
  long remove(long hash, long entry) {
    int gap = indexOf(hash, entry);
    long removed = get(gap);
    long next;
    while ((next = get(gap + 1)) != EMPTY && homeOf(Bucket.tag(next)) <= gap) {
      set(gap++, next);
    }
    set(gap, EMPTY);
    count--;
    return removed;
  }

  /** Only for a page that is not empty. */
  long randomEntry(RandomGenerator random) {
    long bucket;
    do {
      bucket = get(random.nextInt(buckets));
    } while (bucket == EMPTY);
    return Bucket.entry(bucket);
  }

  /**
   * Fills a batch with about {@code wanted} entries whose hashes are {@code from} or greater.
   *
   * @return the hash to go on from, which is {@link #end} once the page is done
   */
  long collect(long from, int wanted, boolean onlyWithDeadline, EntryBatch batch) {
    batch.clear();
    int lastTag = -1;
    for (int index = seek(Bucket.tagOf(from, depth)); index < buckets; index++) {
      long bucket = get(index);
      if (onlyWithDeadline ? Bucket.isTimed(bucket) : bucket != EMPTY) {
        int tag = Bucket.tag(bucket);
        // A cursor is a tag, so a batch must not end between two buckets with the same one.
        if (batch.size() >= wanted && tag != lastTag) {
          return start | Bucket.hashBits(tag, depth);
        }
        batch.add(Bucket.entry(bucket));
        lastTag = tag;
      }
    }
    return end();
  }

  void appendBucketsTo(LongStack target, long addedFlags) {
    for (int index = 0; index < buckets; index++) {
      long bucket = get(index);
      if (bucket != EMPTY) {
        target.push(bucket | addedFlags);
      }
    }
  }

  /** Only while no view is open. */
  void relocate(Store store, Budget budget) {
    assert store.isAtRest() : "a page moves under a view";
    address = store.allocator().relocate(address, bytes());
    budget.spendOnCopy(bytes());
  }

  /** Like {@link #collect}, but lets the table move each entry. Only while no view is open. */
  long relocateEntries(long from, PagedTable table, Budget budget) {
    EntryBatch batch = new EntryBatch();
    long next = collect(from, EntryBatch.GOOD_SIZE, /* onlyWithDeadline= */ false, batch);
    batch.touchHeads();
    int index = seek(Bucket.tagOf(from, depth));
    for (int left = batch.size(); left > 0; index++) {
      long bucket = get(index);
      if (bucket != EMPTY) {
        long moved = table.relocate(Bucket.entry(bucket), budget);
        set(index, Bucket.of(Bucket.tag(bucket), moved, Bucket.isTimed(bucket)));
        left--;
      }
    }
    return next;
  }

  /** Frees the buckets, and not their entries. */
  void free(Store store) {
    store.allocator().free(address, bytes());
  }

  /** The buckets, without their entries, for freeing later. */
  Garbage asGarbage(Store store) {
    return new RetiredBlock(store.allocator(), address, bytes(), birth);
  }

  /** Tags ascend, no bucket lies before its home, and the last one is empty. */
  private boolean isSorted() {
    int lastTag = 0;
    for (int index = 0; index < buckets; index++) {
      if (get(index) != EMPTY) {
        int tag = Bucket.tag(get(index));
        if (tag < lastTag || homeOf(tag) > index) {
          return false;
        }
        lastTag = tag;
      }
    }
    return get(buckets - 1) == EMPTY;
  }

  private int homeOf(int tag) {
    return Math.min((tag * homes) >>> Bucket.TAG_BITS, lastHome);
  }

  /** The index at which this tag is, or would be. */
  private int seek(int tag) {
    int index = homeOf(tag);
    long bucket;
    while ((bucket = get(index)) != EMPTY && Bucket.tag(bucket) < tag) {
      index++;
    }
    return index;
  }

  private int indexOf(long hash, long entry) {
    int index = seek(Bucket.tagOf(hash, depth));
    while (Bucket.entry(get(index)) != entry) {
      index++;
    }
    return index;
  }

  private long addressOf(int index) {
    return address + (long) index * Long.BYTES;
  }

  private long get(int index) {
    return Memory.getLong(addressOf(index));
  }

  private void set(int index, long bucket) {
    Memory.putLong(addressOf(index), bucket);
  }
}
