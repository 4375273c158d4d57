package io.baton.store;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Internal;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;

/** The table of a large hash, set or sorted set, whose entries are {@link ElementBlock}s. */
@Internal
public final class ElementTable extends PagedTable implements ExpirySweep.Tables {
  /** No element is older than this epoch. */
  private final long origin;

  public ElementTable(Store store) {
    super(store, store.allPins());
    origin = store.epoch();
  }

  /** Takes over from a table that only views will read from now on. */
  public ElementTable(ElementTable frozen) {
    super(frozen);
    origin = frozen.origin;
  }

  public long find(ArrayBytes name) {
    return find(store.hashOf(name), name);
  }

  /** Returns whether the name is new. The value may be that of the element which it replaces. */
  public boolean put(ArrayBytes name, Bytes value, long deadline) {
    long hash = store.hashOf(name);
    long old = find(hash, name);
    link(hash, old, ElementBlock.create(store, name, value, deadline));
    return old == Memory.NULL;
  }

  /** Puts an element in the place of an old one, which may be NULL, or frees it if that fails. */
  public void link(long hash, long old, long element) {
    try {
      if (old == Memory.NULL) {
        insert(hash, element);
      } else {
        replace(hash, old, element);
      }
    } catch (StoreFullException e) {
      ElementBlock.free(store, element);
      throw e;
    }
  }

  /** See {@code ElementForm.collect}. */
  public long collect(long position, int wanted, EntryBatch batch) {
    long next = pageAt(position).collect(position, wanted, /* onlyWithDeadline= */ false, batch);
    batch.touchHeads();
    return next;
  }

  /** Copies page by page, so that no name is hashed again. Only for a table that has pages. */
  public ElementTable copy() {
    List<Page> pages = new ArrayList<>();
    LongStack elements = new LongStack();
    try {
      for (Page page : listPages()) {
        pages.add(copyOf(page, elements));
      }
    } catch (StoreFullException e) {
      pages.forEach(page -> page.appendBucketsTo(elements, 0));
      pages.forEach(page -> page.free(store));
      while (!elements.isEmpty()) {
        ElementBlock.free(store, Bucket.entry(elements.pop()));
      }
      throw e;
    }
    ElementTable copy = new ElementTable(store);
    copy.adopt(pages, this);
    return copy;
  }

  /** If it fails, {@code unowned} has the buckets of the elements copied so far. */
  private Page copyOf(Page page, LongStack unowned) {
    LongStack buckets = new LongStack();
    page.appendBucketsTo(buckets, 0);
    for (int i = 0; i < buckets.size(); i++) {
      long bucket = buckets.get(i);
      long element = ElementBlock.copy(store, Bucket.entry(bucket));
      unowned.push(Bucket.of(Bucket.tag(bucket), element, Bucket.isTimed(bucket)));
    }
    Page copy = new Page(store, page.start(), page.depth(), unowned, 0, unowned.size());
    copy.setEarliestDeadline(page.earliestDeadline());
    unowned.clear();
    return copy;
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
  boolean mayBeSeen(long element) {
    return isSeen(origin);
  }

  @Override
  void admitted(long element) {
    grewBy(ElementBlock.allocatedBytes(element));
  }

  /**
   * An element that was added to a page which no view sees is freed at once. Only one that was
   * copied from an older page may still be seen.
   */
  @Override
  void dismissed(long bucket) {
    long element = Bucket.entry(bucket);
    grewBy(-ElementBlock.allocatedBytes(element));
    if (Bucket.isInherited(bucket) && isSeen(origin)) {
      pins().retireElement(element);
    } else {
      ElementBlock.free(store, element);
    }
  }
}
