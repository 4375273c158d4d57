package io.baton.store;

import static io.baton.store.Bucket.EMPTY;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;
import java.util.random.RandomGenerator;

/**
 * The layout of a leaf of a {@link PagedTable}: a header, and buckets for the hashes that share
 * their first {@code depth} bits.
 *
 * <p>Probing is linear, and the buckets are kept sorted by tag. A search therefore ends at the
 * first greater tag, resizing reads no entry, and a table can be walked in the order of its hashes.
 * Probes do not wrap around: they run into spare buckets at the end, the last of which stays empty.
 */
final class Page {
  // The header. Its first word has all that a search needs, in 16 bits each from the lowest: the
  // depth, the buckets in which a search may start, the last of those in use, and all buckets.
  private static final int HOMES_SHIFT = 16;
  private static final int LAST_HOME_SHIFT = 32;
  private static final int BUCKETS_SHIFT = 48;

  /** The low 16 bits of a word whose others hold the birth. */
  private static final int COUNT = 8;

  private static final int START = 16;
  private static final int EARLIEST_DEADLINE = 24;
  private static final int HEADER_BYTES = 32;

  static final int MAX_BUCKETS = (SizeClasses.LARGEST - HEADER_BYTES) / Long.BYTES;
  private static final int MIN_BUCKETS = 6;

  // A page is made at the first load, and made anew when it passes either of the others.
  private static final int INITIAL_LOAD_PERCENT = 71;
  private static final int MAX_LOAD_PERCENT = 85;
  private static final int MIN_LOAD_PERCENT = 25;

  private Page() {}

  /** Makes a page of the buckets {@code sorted[from, to)}, sized for at least {@code room}. */
  static long create(
      Store store, long start, int depth, LongStack sorted, int from, int to, int room) {
    int count = to - from;
    int wanted =
        Math.min(MIN_BUCKETS + Math.max(count, room) * 100 / INITIAL_LOAD_PERCENT, MAX_BUCKETS);
    int bytes = SizeClasses.round(HEADER_BYTES + wanted * Long.BYTES);
    long buckets = ((long) bytes - HEADER_BYTES) / Long.BYTES;
    long homes = buckets - 1 - (int) Math.sqrt((double) buckets) / 2;
    long fixed = depth | homes << HOMES_SHIFT | buckets << BUCKETS_SHIFT;
    long shape = fixed | (homes - 1) << LAST_HOME_SHIFT;
    long page = store.allocator().allocate(bytes);
    Memory.zero(page, bytes);
    int next = 0;
    for (int i = from; i < to; i++) {
      long bucket = sorted.get(i);
      // Deleting in scan order leaves only high tags, which would overflow the end of the page.
      // Lowering the last home makes them start earlier.
      long latest = homes - (to - i);
      if (homeOf(shape, Bucket.tag(bucket)) > latest) {
        shape = fixed | latest << LAST_HOME_SHIFT;
      }
      next = Math.max(next, homeOf(shape, Bucket.tag(bucket)));
      Memory.putLong(addressOf(page, next++), bucket);
    }
    Memory.putLong(page, shape);
    Memory.putLong(page + COUNT, store.epoch() << Short.SIZE | count);
    Memory.putLong(page + START, start);
    setEarliestDeadline(page, Long.MAX_VALUE);
    assert isSorted(page) : "the buckets are out of order";
    return page;
  }

  /** The first hash of this page's range. */
  static long start(long page) {
    return Memory.getLong(page + START);
  }

  /** The first hash of the next page, or zero after the last page. */
  static long end(long page) {
    return start(page) + (Long.MIN_VALUE >>> depth(page) << 1);
  }

  static int depth(long page) {
    return (char) shape(page);
  }

  static long birth(long page) {
    return Memory.getLong(page + COUNT) >>> Short.SIZE;
  }

  static int count(long page) {
    return (char) Memory.getLong(page + COUNT);
  }

  static int bytes(long page) {
    return HEADER_BYTES + buckets(page) * Long.BYTES;
  }

  static boolean isSparse(long page) {
    int count = count(page);
    return count == 0 || count * 100 < (buckets(page) - 2 * MIN_BUCKETS) * MIN_LOAD_PERCENT;
  }

  /** No entry here has an earlier deadline. The bound only needs to hold for the live table. */
  static long earliestDeadline(long page) {
    return Memory.getLong(page + EARLIEST_DEADLINE);
  }

  static void setEarliestDeadline(long page, long deadline) {
    Memory.putLong(page + EARLIEST_DEADLINE, deadline);
  }

  static void expectDeadline(long page, long deadline) {
    setEarliestDeadline(page, Math.min(earliestDeadline(page), deadline));
  }

  /** Returns the key's entry, or {@link Memory#NULL}. */
  static long find(long page, long hash, ArrayBytes key, PagedTable table) {
    long shape = shape(page);
    int tag = tagOf(shape, hash);
    for (long at = addressOf(page, homeOf(shape, tag)); ; at += Long.BYTES) {
      long bucket = Memory.getLong(at);
      if (bucket == EMPTY || Bucket.tag(bucket) > tag) {
        return Memory.NULL;
      }
      if (Bucket.tag(bucket) == tag && table.hasKey(Bucket.entry(bucket), key)) {
        return Bucket.entry(bucket);
      }
    }
  }

  /** Where a search for this hash starts. */
  static long homeAddress(long page, long hash) {
    long shape = shape(page);
    return addressOf(page, homeOf(shape, tagOf(shape, hash)));
  }

  /** The entry that a search would compare first, or {@link Memory#NULL}. */
  static long candidate(long page, long hash) {
    long shape = shape(page);
    int tag = tagOf(shape, hash);
    long bucket = Memory.getLong(seek(page, shape, tag));
    return Bucket.tag(bucket) == tag ? Bucket.entry(bucket) : Memory.NULL;
  }

  /** Adds an entry whose key is absent, unless the page is too full. */
  static boolean tryInsert(long page, long hash, long entry, boolean timed) {
    long shape = shape(page);
    if (count(page) * 100 >= (char) (shape >>> HOMES_SHIFT) * MAX_LOAD_PERCENT) {
      return false;
    }
    int tag = tagOf(shape, hash);
    long at = seek(page, shape, tag);
    long gap = at;
    while (Memory.getLong(gap) != EMPTY) {
      gap += Long.BYTES;
    }
    if (gap == addressOf(page, (int) (shape >>> BUCKETS_SHIFT) - 1)) {
      return false;
    }
    for (; gap > at; gap -= Long.BYTES) {
      Memory.putLong(gap, Memory.getLong(gap - Long.BYTES));
    }
    Memory.putLong(at, Bucket.of(tag, entry, timed));
    Memory.addLong(page + COUNT, 1);
    return true;
  }

  /** Returns the bucket that it replaced. */
  static long replace(long page, long hash, long old, long entry, boolean timed) {
    long at = bucketOf(page, hash, old);
    long replaced = Memory.getLong(at);
    Memory.putLong(at, Bucket.of(Bucket.tag(replaced), entry, timed));
    return replaced;
  }

  /** Returns the bucket that it removed. */
  static long remove(long page, long hash, long entry) {
    long shape = shape(page);
    long gap = bucketOf(page, hash, entry);
    long removed = Memory.getLong(gap);
    long next;
    while ((next = Memory.getLong(gap + Long.BYTES)) != EMPTY
        && addressOf(page, homeOf(shape, Bucket.tag(next))) <= gap) {
      Memory.putLong(gap, next);
      gap += Long.BYTES;
    }
    Memory.putLong(gap, EMPTY);
    Memory.addLong(page + COUNT, -1);
    return removed;
  }

  /** Only for a page that is not empty. */
  static long randomEntry(long page, RandomGenerator random) {
    long bucket;
    do {
      bucket = Memory.getLong(addressOf(page, random.nextInt(buckets(page))));
    } while (bucket == EMPTY);
    return Bucket.entry(bucket);
  }

  /**
   * Fills a batch with about {@code wanted} entries whose hashes are {@code from} or greater.
   *
   * @return the hash to go on from, which is {@link #end} once the page is done
   */
  static long collect(long page, long from, int wanted, boolean onlyTimed, EntryBatch batch) {
    batch.clear();
    long shape = shape(page);
    int lastTag = -1;
    long end = page + bytes(page);
    for (long at = seek(page, shape, tagOf(shape, from)); at < end; at += Long.BYTES) {
      long bucket = Memory.getLong(at);
      if (onlyTimed ? Bucket.isTimed(bucket) : bucket != EMPTY) {
        int tag = Bucket.tag(bucket);
        // A cursor is a tag, so a batch must not end between two buckets with the same one.
        if (batch.size() >= wanted && tag != lastTag) {
          return start(page) | Bucket.hashBits(tag, depth(page));
        }
        batch.add(Bucket.entry(bucket));
        lastTag = tag;
      }
    }
    return end(page);
  }

  static void appendBucketsTo(long page, LongStack target, long addedFlags) {
    for (long at = addressOf(page, 0), end = page + bytes(page); at < end; at += Long.BYTES) {
      long bucket = Memory.getLong(at);
      if (bucket != EMPTY) {
        target.push(bucket | addedFlags);
      }
    }
  }

  /** Like {@link #collect}, but lets the table move each entry. Only while no view is open. */
  static long relocateEntries(long page, long from, PagedTable table, Budget budget) {
    EntryBatch batch =
        table instanceof KeyTable ? table.store.keyBatch() : table.store.elementBatch();
    long next = collect(page, from, EntryBatch.GOOD_SIZE, /* onlyTimed= */ false, batch);
    batch.touchHeads();
    long at = seek(page, shape(page), tagOf(shape(page), from));
    for (int left = batch.size(); left > 0; at += Long.BYTES) {
      long bucket = Memory.getLong(at);
      if (bucket != EMPTY) {
        long moved = table.relocate(Bucket.entry(bucket), budget);
        Memory.putLong(at, Bucket.of(Bucket.tag(bucket), moved, Bucket.isTimed(bucket)));
        left--;
      }
    }
    return next;
  }

  /** Frees the buckets, and not their entries. */
  static void free(Store store, long page) {
    store.allocator().free(page, bytes(page));
  }

  /** Tags ascend, no bucket lies before its home, and the last one is empty. */
  private static boolean isSorted(long page) {
    long shape = shape(page);
    int buckets = buckets(page);
    int lastTag = 0;
    for (int index = 0; index < buckets; index++) {
      long bucket = Memory.getLong(addressOf(page, index));
      if (bucket != EMPTY) {
        int tag = Bucket.tag(bucket);
        if (tag < lastTag || homeOf(shape, tag) > index || index == buckets - 1) {
          return false;
        }
        lastTag = tag;
      }
    }
    return true;
  }

  private static long shape(long page) {
    return Memory.getLong(page);
  }

  private static int buckets(long page) {
    return (int) (shape(page) >>> BUCKETS_SHIFT);
  }

  private static int tagOf(long shape, long hash) {
    return Bucket.tagOf(hash, (char) shape);
  }

  private static int homeOf(long shape, int tag) {
    int homes = (char) (shape >>> HOMES_SHIFT);
    return Math.min((tag * homes) >>> Bucket.TAG_BITS, (char) (shape >>> LAST_HOME_SHIFT));
  }

  /** The address at which this tag is, or would be. */
  private static long seek(long page, long shape, int tag) {
    long at = addressOf(page, homeOf(shape, tag));
    long bucket;
    while ((bucket = Memory.getLong(at)) != EMPTY && Bucket.tag(bucket) < tag) {
      at += Long.BYTES;
    }
    return at;
  }

  private static long bucketOf(long page, long hash, long entry) {
    long at = homeAddress(page, hash);
    while (Bucket.entry(Memory.getLong(at)) != entry) {
      at += Long.BYTES;
    }
    return at;
  }

  private static long addressOf(long page, int index) {
    return page + HEADER_BYTES + (long) index * Long.BYTES;
  }
}
