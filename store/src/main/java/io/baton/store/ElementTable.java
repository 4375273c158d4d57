package io.baton.store;

import static io.baton.store.memory.Memory.NULL;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;
import org.jspecify.annotations.Nullable;

/**
 * The table of a large hash, set or sorted set, whose entries are {@link ElementBlock}s. Its state
 * is {@link #BYTES} of the value's root, where zeros are an empty table.
 */
@Internal
public final class ElementTable extends PagedTable implements ExpirySweep.Tables {
  public static final int BYTES = 32;

  private static final int ROOT = 0;
  private static final int SIZE = 8;
  private static final int TIMED_SIZE = 16;
  private static final int USED_BYTES = 24;

  private final LargeValue owner;
  private final long state;
  private @Nullable DroppedTable unfreed;

  /** The table comes first among the fields of its owner. */
  public ElementTable(LargeValue owner) {
    super(owner.store, owner.store.allPins());
    this.owner = owner;
    state = owner.root() + LargeValue.FIELDS;
  }

  /** The top node of the table of a key's value, or NULL if it has none. */
  static long rootOf(long entry) {
    if (entry == NULL || !EntryBlock.isLarge(entry)) {
      return NULL;
    }
    return switch (EntryBlock.type(entry)) {
      case HASH, SET, SORTED_SET ->
          Memory.getLong(EntryBlock.root(entry) + LargeValue.FIELDS + ROOT);
      default -> NULL;
    };
  }

  public long find(ArrayBytes name) {
    return find(store.hashOf(name), name);
  }

  /** Loads the buckets of names that are about to be added, so that the cache misses overlap. */
  public void prefetch(ElementRun run) {
    long root = root();
    if (Branch.isBranch(root)) {
      EntryBatch batch = run.addresses;
      batch.clear();
      for (int i = 0; i < run.size(); i++) {
        batch.add(Branch.pageAt(root, store.hash(run.name(i))));
      }
      for (int i = 0; i < run.size(); i++) {
        batch.set(i, Page.homeAddress(batch.get(i), store.hash(run.name(i))));
      }
      batch.touchHeads();
    }
  }

  /** Returns whether the name is new. The value may be that of the element which it replaces. */
  public boolean put(ArrayBytes name, Bytes value, long deadline) {
    long hash = store.hashOf(name);
    long old = find(hash, name);
    PagedString oldValue = old == NULL ? null : ElementBlock.longValue(store, old);
    if (oldValue != null && value instanceof PagedString same && same.root() == oldValue.root()) {
      link(hash, old, ElementBlock.create(store, name, same, deadline));
      return false;
    }
    PagedString paged = ElementBlock.isLong(value.length()) ? PagedString.of(store, value) : null;
    try {
      link(hash, old, ElementBlock.create(store, name, paged == null ? value : paged, deadline));
    } catch (StoreFullException e) {
      store.largeValues().drop(paged);
      throw e;
    }
    store.largeValues().drop(oldValue);
    return old == NULL;
  }

  /**
   * Puts an element in the place of an old one, which may be NULL, or frees it if that fails. Long
   * values are left to the caller.
   */
  public void link(long hash, long old, long element) {
    try {
      if (old == NULL) {
        insert(hash, element);
      } else {
        replace(hash, old, element);
      }
    } catch (StoreFullException e) {
      ElementBlock.free(store, element);
      throw e;
    }
  }

  public void delete(long hash, long element) {
    PagedString value = ElementBlock.longValue(store, element);
    remove(hash, element);
    store.largeValues().drop(value);
  }

  /**
   * Moves one element out of a sparse slab, and returns where it is. Only while no view is open.
   */
  public long move(long element, Budget budget) {
    long moved = relocate(element, budget);
    if (moved != element) {
      long hash = hashOf(moved);
      Page.replace(pageAt(hash), hash, element, moved, isTimed(moved));
    }
    return moved;
  }

  /** Counts the elements whose deadline is before {@code now}, reading only pages that are due. */
  public long countExpired(long now) {
    EntryBatch batch = new EntryBatch();
    long expired = 0;
    long position = 0;
    do {
      long page = pageAt(position);
      if (Page.earliestDeadline(page) < now) {
        Page.collect(page, position, Page.MAX_BUCKETS, /* onlyTimed= */ true, batch);
        batch.touchHeads();
        for (int i = 0; i < batch.size(); i++) {
          expired += dueTime(batch.get(i)) < now ? 1 : 0;
        }
      }
      position = Page.end(page);
    } while (position != 0);
    return expired;
  }

  /**
   * Fills this empty table with copies of another's elements, page by page, so that no name is
   * hashed again. If that fails, this table stays empty.
   */
  public void copyFrom(ElementTable source) {
    LongStack pages = new LongStack();
    LongStack buckets = new LongStack();
    try {
      for (int rank = 0; rank < Branch.pages(source.root()); rank++) {
        pages.push(copyOf(Branch.pageOfRank(source.root(), rank), buckets));
      }
    } catch (StoreFullException e) {
      freeElements(buckets);
      while (!pages.isEmpty()) {
        long page = pages.pop();
        Page.appendBucketsTo(page, buckets, 0);
        freeElements(buckets);
        Page.free(store, page);
      }
      throw e;
    }
    for (int i = 0; i < pages.size(); i++) {
      install(pages.get(i));
    }
    addToSizes(source.size(), source.timedSize());
  }

  /** If it fails, {@code unowned} has the buckets of the elements copied so far. */
  private long copyOf(long page, LongStack unowned) {
    LongStack buckets = new LongStack();
    Page.appendBucketsTo(page, buckets, 0);
    for (int i = 0; i < buckets.size(); i++) {
      long bucket = buckets.get(i);
      long element = ElementBlock.copy(store, Bucket.entry(bucket));
      unowned.push(Bucket.of(Bucket.tag(bucket), element, Bucket.isTimed(bucket)));
      admitted(element);
    }
    long copy =
        Page.create(store, Page.start(page), Page.depth(page), unowned, 0, unowned.size(), 0);
    Page.setEarliestDeadline(copy, Page.earliestDeadline(page));
    unowned.clear();
    return copy;
  }

  private void freeElements(LongStack buckets) {
    while (!buckets.isEmpty()) {
      long element = Bucket.entry(buckets.pop());
      grewBy(-ElementBlock.bytesWithValue(store, element));
      ElementBlock.freeWithValue(store, element, new Budget(Integer.MAX_VALUE));
    }
  }

  /** Frees as much of the table as the budget allows, and returns whether that was all. */
  public boolean free(Budget budget) {
    if (root() != NULL) {
      unfreed = DroppedTable.ofElements(store, root());
      setRoot(NULL);
    }
    return unfreed == null || unfreed.free(budget);
  }

  @Override
  public int count() {
    return 1;
  }

  @Override
  public PagedTable table(int index) {
    return this;
  }

  @Override
  public int nextOccupied(int from) {
    return from;
  }

  @Override
  long root() {
    return Memory.getLong(state + ROOT);
  }

  @Override
  void setRoot(long node) {
    Memory.putLong(state + ROOT, node);
  }

  @Override
  public long size() {
    return Memory.getLong(state + SIZE);
  }

  @Override
  public long timedSize() {
    return Memory.getLong(state + TIMED_SIZE);
  }

  @Override
  public long bytes() {
    return Memory.getLong(state + USED_BYTES);
  }

  @Override
  void addToSizes(long entries, long timedEntries) {
    Memory.addLong(state + SIZE, entries);
    Memory.addLong(state + TIMED_SIZE, timedEntries);
  }

  @Override
  void grewBy(long bytes) {
    Memory.addLong(state + USED_BYTES, bytes);
  }

  @Override
  boolean hasKey(long element, ArrayBytes name) {
    return ElementBlock.hasName(element, name);
  }

  @Override
  public long hashOf(long element) {
    return store.hashAt(ElementBlock.nameAddress(element), ElementBlock.nameLength(element));
  }

  @Override
  int allocatedBytes(long element) {
    return ElementBlock.allocatedBytes(element);
  }

  @Override
  boolean isTimed(long element) {
    return ElementBlock.hasDeadline(element);
  }

  @Override
  long dueTime(long element) {
    return ElementBlock.deadline(element);
  }

  @Override
  long relocate(long element, Budget budget) {
    PagedString value = ElementBlock.longValue(store, element);
    if (value != null) {
      value.compactPages(budget);
      ElementBlock.setLongValue(element, value.relocateRoot());
    }
    return super.relocate(element, budget);
  }

  @Override
  void admitted(long element) {
    grewBy(ElementBlock.bytesWithValue(store, element));
  }

  /**
   * An element that was added to a page which no view sees is freed at once. Only one that was
   * copied from an older page may still be seen, and it is no older than the value.
   */
  @Override
  void dismissed(long bucket) {
    long element = Bucket.entry(bucket);
    grewBy(-ElementBlock.bytesWithValue(store, element));
    if (Bucket.isInherited(bucket)) {
      pins().retire(element, allocatedBytes(element), owner.birth());
    } else {
      ElementBlock.free(store, element);
    }
  }
}
