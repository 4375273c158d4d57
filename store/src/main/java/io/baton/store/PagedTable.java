package io.baton.store;

import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of blocks: a tree of heap branches over off-heap pages. It grows and shrinks a page
 * at a time, and copies what its pins see before changing it, so a root is a snapshot.
 *
 * <p>A subclass knows what the blocks hold. A method that runs out of memory changes none of them.
 */
@Internal
public abstract sealed class PagedTable permits ElementTable, KeyTable {
  /** A page with this many entries splits instead of growing. */
  private static final int SPLIT_COUNT = 1400;

  private static final int MERGE_COUNT = SPLIT_COUNT / 2;

  public final Store store;
  private final Pins pins;
  private @Nullable TableNode root;
  private long size;
  private long timedSize;
  private long bytes;

  /** Every page, in no order, from the first random pick among several on. Views never read it. */
  private @Nullable List<Page> pages;

  PagedTable(Store store, Pins pins) {
    this.store = store;
    this.pins = pins;
  }

  /** Takes over from a table that only views will read from now on. */
  PagedTable(PagedTable frozen) {
    this(frozen.store, frozen.pins);
    root = frozen.root;
    size = frozen.size;
    timedSize = frozen.timedSize;
    bytes = frozen.bytes;
    pages = frozen.pages;
  }

  abstract boolean hasKey(long entry, ArrayBytes key);

  abstract long hashOf(long entry);

  abstract int allocatedBytes(long entry);

  /** Whether the entry, or something in it, has a deadline. */
  abstract boolean isTimed(long entry);

  /** Nothing in an entry that {@link #isTimed} expires before this. */
  abstract long dueTime(long entry);

  /** Whether a view may see the entry, so that it could not be freed at once. */
  abstract boolean mayBeSeen(long entry);

  /** Counts an entry that has come in. */
  abstract void admitted(long entry);

  /** Stops counting the entry of a bucket that is gone, and frees or retires it. */
  abstract void dismissed(long bucket);

  final Pins pins() {
    return pins;
  }

  /** Null for a table that has no pages. */
  public final @Nullable TableNode root() {
    return root;
  }

  public final long size() {
    return size;
  }

  public final long timedSize() {
    return timedSize;
  }

  /** The memory of the pages, the entries and their large values. */
  public final long bytes() {
    return bytes;
  }

  final void grewBy(long change) {
    bytes += change;
  }

  /** Only for a table that has pages. */
  public final Page pageAt(long hash) {
    return TableNode.pageAt(requireNonNull(root), hash);
  }

  /** Returns the key's entry, or {@link Memory#NULL}. */
  public final long find(long hash, ArrayBytes key) {
    return size == 0 ? Memory.NULL : pageAt(hash).find(hash, key, this);
  }

  /** Every entry is as likely as any other, however unevenly the pages are filled. */
  public final long randomEntry(RandomGenerator random) {
    if (root instanceof Page only) {
      return only.randomEntry(random);
    }
    if (pages == null) {
      pages = listPages();
    }
    Page page;
    do {
      page = pages.get(random.nextInt(pages.size()));
    } while (random.nextInt(Page.MAX_BUCKETS) >= page.count());
    return page.randomEntry(random);
  }

  /** Adds the entry of a key that is absent. */
  final void insert(long hash, long entry) {
    if (root == null) {
      install(store.pageMaker().empty());
    }
    Page page = privatePageAt(hash);
    while (!page.tryInsert(hash, entry, isTimed(entry))) {
      grow(page);
      page = pageAt(hash);
    }
    admit(page, entry);
  }

  /** The old entry's large value, if it has one, is left to the caller. */
  final void replace(long hash, long old, long entry) {
    Page page = privatePageAt(hash);
    reserveRoomFor(old);
    dismiss(page.replace(hash, old, entry, isTimed(entry)));
    admit(page, entry);
  }

  /** The entry's large value, if it has one, is left to the caller. */
  public final void remove(long hash, long entry) {
    Page page = privatePageAt(hash);
    reserveRoomFor(entry);
    dismiss(page.remove(hash, entry));
    if (page.isSparse()) {
      tryShrink(page);
    }
  }

  /** Takes note that the deadlines of an entry which no view sees have changed in place. */
  final void retime(long hash, long entry) {
    Page page = pageAt(hash);
    assert !isSeen(page.birth()) : "a page changes under a view";
    if (Bucket.isTimed(page.replace(hash, entry, entry, isTimed(entry)))) {
      timedSize--;
    }
    expect(page, entry);
  }

  /** See {@code Movable}. A position is a hash. */
  public final long compact(long position, Budget budget) {
    if (root == null) {
      return 0;
    }
    Page page = pageAt(position);
    if (position == page.start()) {
      page.relocate(store, budget);
    }
    return page.relocateEntries(position, this, budget);
  }

  /** The same, but the entries stay where they are. */
  public final long compactPages(long position, Budget budget) {
    if (root == null) {
      return 0;
    }
    Page page = pageAt(position);
    page.relocate(store, budget);
    return page.end();
  }

  /** Returns where an entry is now. Its bucket is left to the caller. */
  public final long relocate(long entry, Budget budget) {
    int size = allocatedBytes(entry);
    long moved = store.allocator().relocate(entry, size);
    budget.spend(1);
    if (moved != entry) {
      budget.spendOnCopy(size);
    }
    return moved;
  }

  /** Fills an empty table with pages that cover every hash, and with their entries. */
  final void adopt(List<Page> filled, PagedTable like) {
    filled.forEach(this::install);
    size = like.size;
    timedSize = like.timedSize;
    bytes += like.bytes - like.listPages().stream().mapToLong(Page::bytes).sum();
  }

  /** The pages in the order of their hashes. Only for a table that has some. */
  final List<Page> listPages() {
    List<Page> list = new ArrayList<>();
    long position = 0;
    do {
      Page page = pageAt(position);
      if (pages == null) {
        page.setListIndex(list.size());
      }
      list.add(page);
      position = page.end();
    } while (position != 0);
    return list;
  }

  /**
   * Whether a view of this table sees a block. The store-wide test comes first, since its data is
   * in the CPU cache and it usually says no.
   */
  final boolean isSeen(long birth) {
    return store.allPins().sees(birth) && pins.sees(birth);
  }

  final Page privatePageAt(long hash) {
    Page page = pageAt(hash);
    return isSeen(page.birth()) ? resize(page) : page;
  }

  private void reserveRoomFor(long entry) {
    if (mayBeSeen(entry)) {
      pins.reserveRoom(1);
    }
  }

  private void admit(Page page, long entry) {
    size++;
    expect(page, entry);
    admitted(entry);
  }

  private void expect(Page page, long entry) {
    if (isTimed(entry)) {
      timedSize++;
      page.expectDeadline(dueTime(entry));
    }
  }

  private void dismiss(long bucket) {
    size--;
    if (Bucket.isTimed(bucket)) {
      timedSize--;
    }
    dismissed(bucket);
  }

  private void grow(Page page) {
    if (page.count() < SPLIT_COUNT) {
      resize(page);
    } else {
      PageMaker.Halves halves = store.pageMaker().split(page, this);
      install(halves.low());
      install(halves.high());
      uninstall(page);
    }
  }

  private void tryShrink(Page sparse) {
    try {
      Page page = mergeUpwards(sparse);
      if (size == 0 && page.depth() == 0) {
        uninstall(page);
        root = null;
      } else if (page == sparse) {
        resize(page);
      }
    } catch (StoreFullException _) {
      // The page stays larger than it need be, and the next removal tries again.
    }
  }

  private Page mergeUpwards(Page sparse) {
    Page page = sparse;
    while (page.depth() > 0) {
      long lastBit = Long.MIN_VALUE >>> (page.depth() - 1);
      Page low = pageAt(page.start() & ~lastBit);
      Page high = pageAt(page.start() | lastBit);
      if (low.depth() != high.depth() || low.count() + high.count() > MERGE_COUNT) {
        break;
      }
      page = store.pageMaker().merge(low, high);
      install(page);
      uninstall(low);
      uninstall(high);
    }
    return page;
  }

  private Page resize(Page page) {
    Page resized = store.pageMaker().resize(page);
    install(resized);
    uninstall(page);
    return resized;
  }

  private void install(Page page) {
    root = root == null ? page : Branch.install(root, 0, page, pins);
    bytes += page.bytes();
    if (pages != null) {
      page.setListIndex(pages.size());
      pages.add(page);
    }
  }

  private void uninstall(Page page) {
    bytes -= page.bytes();
    assert 0 <= timedSize && timedSize <= size : "the counts of entries are wrong";
    if (pages != null) {
      Page last = pages.getLast();
      last.setListIndex(page.listIndex());
      pages.set(page.listIndex(), last);
      pages.removeLast();
    }
    if (isSeen(page.birth())) {
      pins.retire(page.asGarbage(store), page.bytes(), store.epoch());
    } else {
      page.free(store);
    }
  }
}
