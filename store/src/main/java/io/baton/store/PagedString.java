package io.baton.store;

import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.Movable;
import io.baton.store.memory.RetiredBlock;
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

  private long directory;
  private int directoryBytes;
  private long pageBytes;
  private int length;
  private int freedPages;

  private PagedString(Store store, long origin, long directory, int directoryBytes) {
    super(store, origin);
    this.directory = directory;
    this.directoryBytes = directoryBytes;
  }

  /** A string of zeros. */
  static PagedString ofLength(Store store, int length) {
    int bytes = directoryBytesFor(length);
    long directory = store.allocator().allocate(bytes);
    Memory.zero(directory, bytes);
    PagedString string = new PagedString(store, store.epoch(), directory, bytes);
    string.length = length;
    return string;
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

  @Override
  protected PagedString fork() {
    long copy = store.allocator().allocate(directoryBytes);
    Memory.copy(directory, copy, directoryBytes);
    PagedString fork = new PagedString(store, birth(), copy, directoryBytes);
    fork.pageBytes = pageBytes;
    fork.length = length;
    retireRoot(directoryBytes);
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
    length = Math.max(length, end);
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public void copyTo(int from, byte[] target, int offset, int count) {
    Objects.checkFromIndexSize(from, count, length);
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
  protected ValueType type() {
    return ValueType.STRING;
  }

  @Override
  protected List<Movable> parts() {
    return List.of(this::compact);
  }

  @Override
  protected String encoding() {
    return "raw";
  }

  @Override
  public long bytes() {
    return directoryBytes + pageBytes;
  }

  @Override
  public PagedString copy() {
    PagedString copy = ofLength(store, length);
    try {
      for (int page = 0; page < pagesFor(length); page++) {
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
  public boolean free(Budget budget) {
    for (; freedPages < directoryBytes / ITEM_BYTES; freedPages++) {
      if (!budget.remains()) {
        return false;
      }
      if (capacityOf(freedPages) > 0) {
        store.allocator().free(addressOf(freedPages), capacityOf(freedPages));
      }
      budget.spend(2);
    }
    freeRoot();
    return true;
  }

  @Override
  protected void freeRoot() {
    store.allocator().free(directory, directoryBytes);
    store.largeValues().unregister(this);
  }

  private long compact(long position, Budget budget) {
    if (position < 0 || position >= pagesFor(length)) {
      directory = store.allocator().relocate(directory, directoryBytes);
      return 0;
    }
    int page = (int) position;
    if (capacityOf(page) > 0) {
      Memory.putLong(itemOf(page), store.allocator().relocate(addressOf(page), capacityOf(page)));
      budget.spendOnCopy(capacityOf(page));
    }
    return position + 1;
  }

  private void extendDirectory(int newLength) {
    int bytes = directoryBytesFor(newLength);
    if (bytes > directoryBytes) {
      bytes = Math.max(bytes, SizeClasses.round(directoryBytes + directoryBytes / 2));
      long larger = copyOf(directory, directoryBytes, bytes);
      store.allocator().free(directory, directoryBytes);
      directory = larger;
      directoryBytes = bytes;
    }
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
    if (seen) {
      Garbage retired = new RetiredBlock(store.allocator(), old, oldCapacity, birth);
      store.allPins().retire(retired, oldCapacity, store.epoch());
    } else if (oldCapacity > 0) {
      store.allocator().free(old, oldCapacity);
    }
  }

  private void setPage(int page, long block, int capacity) {
    pageBytes += capacity - capacityOf(page);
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
    return directory + (long) page * ITEM_BYTES;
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
