package io.baton.store;

import static io.baton.store.memory.Memory.NULL;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;
import java.util.random.RandomGenerator;

/**
 * A hash table of blocks: a tree of branches over pages. It grows and shrinks a page at a time, and
 * copies what its pins see before changing it, so a root is a snapshot.
 *
 * <p>A subclass knows what the blocks hold, and keeps the root and the totals. A method that runs
 * out of memory changes none of them.
 */
@Internal
public abstract sealed class PagedTable permits ElementTable, KeyTable {
  /** A page with this many entries splits instead of growing. */
  private static final int SPLIT_COUNT = 1400;

  private static final int MERGE_COUNT = SPLIT_COUNT / 2;

  /** A page that is known to have to split does so early, while it has little to rehash. */
  private static final int MIN_EARLY_SPLIT_COUNT = 16;

  private static final int EARLY_SPLIT_SPREAD_BITS = 8;

  public final Store store;
  private final Pins pins;
  private long expectedSize;

  PagedTable(Store store, Pins pins) {
    this.store = store;
    this.pins = pins;
  }

  /** The top node, as {@link Branch} describes it, or NULL for a table that has no pages. */
  abstract long root();

  abstract void setRoot(long node);

  public abstract long size();

  public abstract long timedSize();

  /** The memory of the branches, the pages, the entries and their large values. */
  public abstract long bytes();

  abstract void addToSizes(long entries, long timedEntries);

  abstract void grewBy(long bytes);

  abstract boolean hasKey(long entry, ArrayBytes key);

  abstract long hashOf(long entry);

  abstract int allocatedBytes(long entry);

  /** Whether the entry, or something in it, has a deadline. */
  abstract boolean isTimed(long entry);

  /** Nothing in an entry that {@link #isTimed} expires before this. */
  abstract long dueTime(long entry);

  /** Counts an entry that has come in. */
  abstract void admitted(long entry);

  /** Stops counting the entry of a bucket that is gone, and frees or retires it. */
  abstract void dismissed(long bucket);

  final Pins pins() {
    return pins;
  }

  /**
   * Says how many entries a table that is being loaded will have. Its pages then get their final
   * depth and size as entries reach them, so no step is long and no entry is copied twice.
   */
  public final void expect(long entries) {
    expectedSize = entries;
  }

  /** Only for a table that has pages. */
  final long pageAt(long hash) {
    return Branch.pageAt(root(), hash);
  }

  /** Returns the key's entry, or {@link Memory#NULL}. */
  public final long find(long hash, ArrayBytes key) {
    long root = root();
    return root == NULL ? NULL : Page.find(Branch.pageAt(root, hash), hash, key, this);
  }

  /**
   * Fills a batch with about {@code wanted} entries whose hashes are {@code position} or greater.
   *
   * @return the position to go on from, which is zero at the start and at the end
   */
  public final long collect(long position, int wanted, EntryBatch batch) {
    if (root() == NULL) {
      batch.clear();
      return 0;
    }
    long next = Page.collect(pageAt(position), position, wanted, /* onlyTimed= */ false, batch);
    batch.touchHeads();
    return next;
  }

  /** Every entry is as likely as any other, however unevenly the pages are filled. */
  public final long randomEntry(RandomGenerator random) {
    long root = root();
    long page = root;
    if (Branch.isBranch(root)) {
      do {
        page = Branch.pageOfRank(root, random.nextInt(Branch.pages(root)));
      } while (random.nextInt(Page.MAX_BUCKETS) >= Page.count(page));
    }
    return Page.randomEntry(page, random);
  }

  /** Adds the entry of a key that is absent. */
  final void insert(long hash, long entry) {
    if (root() == NULL) {
      install(store.pageMaker().empty(roomAt(0, 0)));
    }
    long page = privatePageAt(hash);
    while (!Page.tryInsert(page, hash, entry, isTimed(entry))) {
      grow(page);
      page = pageAt(hash);
    }
    admit(page, entry);
  }

  /** The old entry's large value, if it has one, is left to the caller. */
  final void replace(long hash, long old, long entry) {
    long page = privatePageAt(hash);

    dismiss(Page.replace(page, hash, old, entry, isTimed(entry)));
    admit(page, entry);
  }

  /** The entry's large value, if it has one, is left to the caller. */
  final void remove(long hash, long entry) {
    long page = privatePageAt(hash);

    dismiss(Page.remove(page, hash, entry));
    if (Page.isSparse(page)) {
      tryShrink(page);
    }
  }

  /** Takes note that the deadlines of an entry which no view sees have changed in place. */
  final void retime(long hash, long entry) {
    long page = pageAt(hash);
    assert !isSeen(Page.birth(page)) : "a page changes under a view";
    if (Bucket.isTimed(Page.replace(page, hash, entry, entry, isTimed(entry)))) {
      addToSizes(0, -1);
    }
    noteDeadline(page, entry);
  }

  /** See {@code Movable}. A position is a hash. */
  public final long compact(long position, Budget budget) {
    if (root() == NULL) {
      return 0;
    }
    if (position == Page.start(pageAt(position))) {
      compactPages(position, budget);
    }
    return Page.relocateEntries(pageAt(position), position, this, budget);
  }

  /** The same, but the entries stay where they are. */
  public final long compactPages(long position, Budget budget) {
    assert store.isAtRest() : "a page moves under a view";
    if (root() == NULL) {
      return 0;
    }
    setRoot(Branch.relocate(store.allocator(), root(), position));
    long page = pageAt(position);
    budget.spendOnCopy(Page.bytes(page));
    return Page.end(page);
  }

  /** Returns where an entry is now. Its bucket is left to the caller. */
  long relocate(long entry, Budget budget) {
    int size = allocatedBytes(entry);
    long moved = store.allocator().relocate(entry, size);
    budget.spend(1);
    if (moved != entry) {
      budget.spendOnCopy(size);
    }
    return moved;
  }

  /**
   * Whether a view of this table sees a block. The store-wide test comes first, since its data is
   * in the CPU cache and it usually says no.
   */
  final boolean isSeen(long birth) {
    return store.allPins().sees(birth) && pins.sees(birth);
  }

  /** Disposes of a block of the table's own, which a view may still see. */
  final void retire(long block, int size, long birth) {
    grewBy(-size);
    if (isSeen(birth)) {
      pins.retire(block, size, birth);
    } else {
      store.allocator().free(block, size);
    }
  }

  final long privatePageAt(long hash) {
    long page = pageAt(hash);
    return isSeen(Page.birth(page)) ? resize(page) : page;
  }

  private void admit(long page, long entry) {
    addToSizes(1, 0);
    noteDeadline(page, entry);
    admitted(entry);
  }

  private void noteDeadline(long page, long entry) {
    if (isTimed(entry)) {
      addToSizes(0, 1);
      Page.expectDeadline(page, dueTime(entry));
    }
  }

  private void dismiss(long bucket) {
    addToSizes(-1, Bucket.isTimed(bucket) ? -1 : 0);
    dismissed(bucket);
  }

  private void grow(long page) {
    boolean early = expectedAt(Page.depth(page)) > SPLIT_COUNT;
    if (Page.count(page) < (early ? earlySplitCount(Page.start(page)) : SPLIT_COUNT)) {
      resize(page);
    } else {
      PageMaker.Halves halves = store.pageMaker().split(page, this);
      install(halves.low());
      install(halves.high());
      uninstall(page);
    }
  }

  private long expectedAt(int depth) {
    return size() < expectedSize ? expectedSize >>> depth : 0;
  }

  /** A little less than is expected, which leaves a page as full as one that has grown. */
  private int roomAt(long start, int depth) {
    long expected = expectedAt(depth);
    return expected > SPLIT_COUNT ? earlySplitCount(start) : (int) (expected - expected / 12);
  }

  /** Pages fill evenly. With one count for all, they would all split in the same step. */
  private static int earlySplitCount(long start) {
    return MIN_EARLY_SPLIT_COUNT + (int) (start >>> (Long.SIZE - EARLY_SPLIT_SPREAD_BITS));
  }

  private void tryShrink(long sparse) {
    expectedSize = 0;
    try {
      int depth = Page.depth(sparse);
      long page = mergeUpwards(sparse);
      if (size() == 0 && Page.depth(page) == 0) {
        uninstall(page);
        setRoot(NULL);
      } else if (Page.depth(page) == depth) {
        resize(page);
      }
    } catch (StoreFullException _) {
      // The page stays larger than it need be, and the next removal tries again.
    }
  }

  private long mergeUpwards(long sparse) {
    long page = sparse;
    while (Page.depth(page) > 0) {
      long lastBit = Long.MIN_VALUE >>> (Page.depth(page) - 1);
      long low = pageAt(Page.start(page) & ~lastBit);
      long high = pageAt(Page.start(page) | lastBit);
      if (Page.depth(low) != Page.depth(high) || Page.count(low) + Page.count(high) > MERGE_COUNT) {
        break;
      }
      page = store.pageMaker().merge(low, high);
      install(page);
      uninstall(low);
      uninstall(high);
    }
    return page;
  }

  private long resize(long page) {
    long resized = store.pageMaker().resize(page, roomAt(Page.start(page), Page.depth(page)));
    install(resized);
    uninstall(page);
    return resized;
  }

  final void install(long page) {
    setRoot(root() == NULL ? page : Branch.install(this, root(), 0, page));
    grewBy(Page.bytes(page));
  }

  private void uninstall(long page) {
    assert 0 <= timedSize() && timedSize() <= size() : "the counts of entries are wrong";
    retire(page, Page.bytes(page), Page.birth(page));
  }
}
