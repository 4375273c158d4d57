package io.baton.store;

import static java.util.Objects.requireNonNull;

import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A table of {@link EntryBlock}s: a tree of heap branches over off-heap pages. It grows and shrinks
 * a page at a time, and copies what its pins see before changing it, so a root is a snapshot.
 *
 * <p>It knows nothing of slots. A method that runs out of memory leaves the entries as they were.
 */
final class HashTable {
  /** A page with this many entries splits instead of growing. */
  private static final int SPLIT_COUNT = 1400;

  private static final int MERGE_COUNT = SPLIT_COUNT / 2;

  private final Store store;
  private final Pins pins;
  private @Nullable Node root;
  private long size;
  private long sizeWithDeadline;
  private long bytes;

  HashTable(Store store, Pins pins) {
    this.store = store;
    this.pins = pins;
  }

  Pins pins() {
    return pins;
  }

  /** Null for a table that has no pages. */
  @Nullable Node root() {
    return root;
  }

  long size() {
    return size;
  }

  long sizeWithDeadline() {
    return sizeWithDeadline;
  }

  /** The memory of the pages, the entries and their large values. */
  long bytes() {
    return bytes;
  }

  void largeValueGrewBy(long change) {
    bytes += change;
  }

  /** Only for a table that has pages. */
  Page pageAt(long hash) {
    return Node.pageAt(requireNonNull(root), hash);
  }

  /** Returns the key's entry, or {@link Memory#NULL}. */
  long find(Key key) {
    if (size == 0) {
      return Memory.NULL;
    }
    long hash = store.hash(key);
    return pageAt(hash).find(hash, key);
  }

  /** Only for a table that is not empty. */
  long randomEntry(RandomGenerator random) {
    Page page;
    do {
      page = pageAt(random.nextLong());
    } while (page.count() == 0);
    return page.randomEntry(random);
  }

  /** Whether no view sees the entry, so that it may change in place. */
  boolean isPrivate(long entry) {
    return !isSeen(EntryBlock.birth(entry));
  }

  /** Changes the deadline of a private entry that has one. */
  void moveDeadline(Key key, long entry, long deadline) {
    EntryBlock.setDeadline(entry, deadline);
    pageAt(store.hash(key)).expectDeadline(deadline);
  }

  /** Adds the entry of a key that is absent. */
  void insert(Key key, long entry) {
    long hash = store.hash(key);
    if (root == null) {
      install(store.pageMaker().empty());
    }
    Page page = privatePageAt(hash);
    while (!page.tryInsert(hash, entry)) {
      grow(page);
      page = pageAt(hash);
    }
    admit(page, entry);
  }

  /** The old entry's large value, if it has one, is left to the caller. */
  void replace(Key key, long old, long entry) {
    long hash = store.hash(key);
    Page page = privatePageAt(hash);
    pins.reserveRoom(1);
    page.replace(hash, old, entry);
    dismiss(old);
    admit(page, entry);
  }

  /** The entry's large value, if it has one, is left to the caller. */
  void remove(Key key, long entry) {
    long hash = store.hash(key);
    Page page = privatePageAt(hash);
    if (!isPrivate(entry)) {
      pins.reserveRoom(1);
    }
    page.remove(hash, entry);
    dismiss(entry);
    if (page.isSparse()) {
      tryShrink(page);
    }
  }

  /** Ensures that removing this key will need no memory, even after one other write. */
  void prepareRemoval(Key key) {
    privatePageAt(store.hash(key));
    pins.reserveRoom(2);
  }

  /** Whether any view at all sees it is in the cache, and usually settles the matter. */
  private boolean isSeen(long birth) {
    return store.allPins().sees(birth) && pins.sees(birth);
  }

  private Page privatePageAt(long hash) {
    Page page = pageAt(hash);
    return isSeen(page.birth()) ? resize(page) : page;
  }

  private void admit(Page page, long entry) {
    size++;
    bytes += weightOf(entry);
    if (EntryBlock.hasDeadline(entry)) {
      sizeWithDeadline++;
      page.expectDeadline(EntryBlock.deadline(entry));
    }
  }

  private void dismiss(long entry) {
    size--;
    bytes -= weightOf(entry);
    if (EntryBlock.hasDeadline(entry)) {
      sizeWithDeadline--;
    }
    if (isPrivate(entry)) {
      EntryBlock.free(store, entry);
    } else {
      pins.retireEntry(entry);
    }
  }

  private long weightOf(long entry) {
    LargeValue value = store.largeValues().of(entry);
    return EntryBlock.allocatedBytes(entry) + (value == null ? 0 : value.bytes());
  }

  private void grow(Page page) {
    if (page.count() < SPLIT_COUNT) {
      resize(page);
    } else {
      PageMaker.Halves halves = store.pageMaker().split(page);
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
  }

  private void uninstall(Page page) {
    bytes -= page.bytes();
    if (isSeen(page.birth())) {
      pins.retire(page.asGarbage(store), page.bytes(), store.epoch());
    } else {
      page.free(store);
    }
  }
}
