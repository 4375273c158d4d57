package io.baton.store;

import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Allocator;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.Movable;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A long string, in pages that are copied one by one when a view sees them.
 *
 * <p>An off-heap directory gives each page's address, birth and capacity. What lies beyond a page's
 * capacity reads as zeros, so the last page is no larger than it need be, and a gap takes no pages.
 */
@Internal
public final class PagedString extends LargeValue implements Bytes {
  private static final int PAGE_BYTES = SizeClasses.LARGEST;

  // An item of the directory is the address, then a word with the birth above the capacity.
  private static final int ITEM_BYTES = 2 * Long.BYTES;
  private static final int CAPACITY_BITS = 16;

  // The root's fields.
  private static final int DIRECTORY = FIELDS;
  private static final int DIRECTORY_BYTES = FIELDS + 8;
  private static final int LENGTH = FIELDS + 12;
  private static final int BYTES_IN_PAGES = FIELDS + 16;

  private static final Kind<PagedString> KIND =
      new Kind<>(ValueType.STRING, FIELDS + 24, PagedString::new);

  private int freedPages;

  private PagedString(Store store, long root) {
    super(store, root);
  }

  /** Opens a string whose root is held by an element of a collection. */
  public static PagedString at(Store store, long root) {
    return new PagedString(store, root);
  }

  /** A string of zeros. */
  static PagedString ofLength(Store store, int length) {
    return filled(
        KIND.create(store),
        string -> {
          string.extendDirectory(length);
          Memory.putInt(string.root() + LENGTH, length);
        });
  }

  /** A copy of some bytes. Unlike {@link #write}, it does not clear its pages first. */
  public static PagedString of(Store store, Bytes value) {
    PagedString string = ofLength(store, value.length());
    try {
      for (int page = 0; page < pagesFor(value.length()); page++) {
        int count = Math.min(value.length() - page * PAGE_BYTES, PAGE_BYTES);
        int capacity = SizeClasses.round(count);
        long block = store.allocator().allocate(capacity);
        Memory.write(block, value, page * PAGE_BYTES, count);
        Memory.zero(block + count, capacity - count);
        string.setPage(page, block, capacity);
      }
    } catch (StoreFullException e) {
      string.freeNow();
      throw e;
    }
    return string;
  }

  /** A directory belongs to one root. */
  @Override
  protected LargeValue fork() {
    long copy = copyOf(directory(), directoryBytes(), directoryBytes());
    LargeValue fork;
    try {
      fork = super.fork();
    } catch (StoreFullException e) {
      store.allocator().free(copy, directoryBytes());
      throw e;
    }
    Memory.putLong(fork.root() + DIRECTORY, copy);
    store.allPins().retire(directory(), directoryBytes(), rootBirth());
    return fork;
  }

  /** Only for a private root. It gets all the memory first, so that a failure changes no byte. */
  void write(int offset, Bytes part) {
    int end = offset + part.length();
    extendDirectory(end);
    for (int page = offset / PAGE_BYTES; page < pagesFor(end); page++) {
      makeWritable(page, Math.min(end - page * PAGE_BYTES, PAGE_BYTES));
    }
    for (int at = offset; at < end; ) {
      int inPage = at % PAGE_BYTES;
      int count = Math.min(end - at, PAGE_BYTES - inPage);
      Memory.write(addressOf(at / PAGE_BYTES) + inPage, part, at - offset, count);
      at += count;
    }
    Memory.putInt(root() + LENGTH, Math.max(length(), end));
  }

  @Override
  public int length() {
    return Memory.getInt(root() + LENGTH);
  }

  @Override
  public void copyTo(int from, byte[] target, int offset, int count) {
    Objects.checkFromIndexSize(from, count, length());
    for (int done = 0; done < count; ) {
      int page = (from + done) / PAGE_BYTES;
      int inPage = (from + done) % PAGE_BYTES;
      int wanted = Math.min(count - done, PAGE_BYTES - inPage);
      int stored = Math.clamp((long) capacityOf(page) - inPage, 0, wanted);
      Memory.read(addressOf(page) + inPage, target, offset + done, stored);
      Arrays.fill(target, offset + done + stored, offset + done + wanted, (byte) 0);
      done += wanted;
    }
  }

  @Override
  protected Kind<?> kind() {
    return KIND;
  }

  @Override
  protected List<Movable> parts() {
    return List.of((_, budget) -> {
      compactPages(budget);
      return 0;
    });
  }

  @Override
  protected String encoding() {
    return "raw";
  }

  @Override
  protected long contentBytes() {
    return directoryBytes() + Memory.getLong(root() + BYTES_IN_PAGES);
  }

  @Override
  public PagedString copy() {
    PagedString copy = ofLength(store, length());
    try {
      for (int page = 0; page < pagesFor(length()); page++) {
        copy.makeWritable(page, capacityOf(page));
        Memory.copy(addressOf(page), copy.addressOf(page), capacityOf(page));
      }
    } catch (StoreFullException e) {
      copy.freeNow();
      throw e;
    }
    return copy;
  }

  @Override
  protected boolean freeContent(Budget budget) {
    for (; freedPages < directoryBytes() / ITEM_BYTES; freedPages++) {
      if (!budget.remains()) {
        return false;
      }
      if (capacityOf(freedPages) > 0) {
        store.allocator().free(addressOf(freedPages), capacityOf(freedPages));
      }
      budget.spend(2);
    }
    freeDirectory();
    return true;
  }

  /**
   * Moves pages out of sparse slabs, and interrupts a budget that those moves use up. Looking at a
   * page is cheap, so the next call starts over. Only while no view is open.
   */
  public void compactPages(Budget budget) {
    Allocator allocator = store.allocator();
    Memory.putLong(root() + DIRECTORY, allocator.relocate(directory(), directoryBytes()));
    int pages = pagesFor(length());
    for (int page = 0; page < pages; page++) {
      long old = addressOf(page);
      long moved = old == Memory.NULL ? old : allocator.relocate(old, capacityOf(page));
      if (moved != old) {
        Memory.putLong(itemOf(page), moved);
        budget.spendOnCopy(capacityOf(page));
        if (!budget.remains()) {
          budget.interrupt();
          return;
        }
      }
    }
    budget.spend(pages);
  }

  private void extendDirectory(int newLength) {
    int old = directoryBytes();
    int bytes = directoryBytesFor(newLength);
    if (bytes > old) {
      bytes = Math.max(bytes, SizeClasses.round(old + old / 2));
      long larger = copyOf(directory(), old, bytes);
      freeDirectory();
      Memory.putLong(root() + DIRECTORY, larger);
      Memory.putInt(root() + DIRECTORY_BYTES, bytes);
    }
  }

  private void freeDirectory() {
    if (directory() != Memory.NULL) {
      store.allocator().free(directory(), directoryBytes());
    }
  }

  private long directory() {
    return Memory.getLong(root() + DIRECTORY);
  }

  private int directoryBytes() {
    return Memory.getInt(root() + DIRECTORY_BYTES);
  }

  /** Ensures that a page has this capacity at least, and that no view sees it. */
  private void makeWritable(int page, int needed) {
    long old = addressOf(page);
    int oldCapacity = capacityOf(page);
    long birth = Memory.getLong(itemOf(page) + Long.BYTES) >>> CAPACITY_BITS;
    boolean seen = oldCapacity > 0 && store.allPins().sees(birth);
    if (needed <= oldCapacity && !seen) {
      return;
    }
    int capacity =
        needed <= oldCapacity
            ? oldCapacity
            : SizeClasses.round(Math.clamp(2L * oldCapacity, needed, PAGE_BYTES));
    setPage(page, copyOf(old, oldCapacity, capacity), capacity);
    if (oldCapacity > 0) {
      store.allPins().retire(old, oldCapacity, birth);
    }
  }

  private void setPage(int page, long block, int capacity) {
    Memory.addLong(root() + BYTES_IN_PAGES, capacity - capacityOf(page));
    Memory.putLong(itemOf(page), block);
    Memory.putLong(itemOf(page) + Long.BYTES, store.epoch() << CAPACITY_BITS | capacity);
  }

  /** A new block that starts with the bytes of another and goes on with zeros. */
  private long copyOf(long block, int size, int newSize) {
    long copy = store.allocator().allocate(newSize);
    Memory.copy(block, copy, size);
    Memory.zero(copy + size, newSize - size);
    return copy;
  }

  private long itemOf(int page) {
    return directory() + (long) page * ITEM_BYTES;
  }

  private long addressOf(int page) {
    return Memory.getLong(itemOf(page));
  }

  private int capacityOf(int page) {
    return (int) Memory.getLong(itemOf(page) + Long.BYTES) & ((1 << CAPACITY_BITS) - 1);
  }

  private static int pagesFor(int length) {
    return Math.ceilDiv(length, PAGE_BYTES);
  }

  private static int directoryBytesFor(int length) {
    return SizeClasses.round(pagesFor(length) * ITEM_BYTES);
  }
}
