package io.baton.store;

import static io.baton.store.shared.SharedPages.PAGE_BYTES;

import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Allocator;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.Movable;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedPages;
import io.baton.store.shared.SharedString;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A long string, in pages that are copied one by one when a view sees them.
 *
 * <p>An off-heap directory gives each page's address, birth and capacity. What lies beyond a page's
 * capacity reads as zeros, so the last page is no larger than it need be, and a gap takes no pages.
 *
 * <p>Pages may also be held by requests, replies and other strings, and are then copied before they
 * change. A string that was cut out of a longer one begins in the middle of its first page.
 */
@Internal
public final class PagedString extends LargeValue implements Shareable {

  // An item of the directory is the address, then a word with the birth above the capacity.
  private static final int ITEM_BYTES = 2 * Long.BYTES;
  private static final int CAPACITY_BITS = 16;

  // The root's fields.
  private static final int DIRECTORY = FIELDS;
  private static final int DIRECTORY_BYTES = FIELDS + 8;
  private static final int LENGTH = FIELDS + 12;
  private static final int BYTES_IN_PAGES = FIELDS + 16;
  private static final int SKEW = FIELDS + 24;

  private static final Kind<PagedString> KIND =
      new Kind<>(ValueType.STRING, FIELDS + 32, PagedString::new);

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
    return ofLength(store, length, 0);
  }

  private static PagedString ofLength(Store store, int length, int skew) {
    return filled(
        KIND.create(store),
        string -> {
          Memory.putInt(string.root() + SKEW, skew);
          string.extendDirectory(length);
          Memory.putInt(string.root() + LENGTH, length);
        });
  }

  /** A string with these bytes. If they are in pages already, it shares those. */
  public static PagedString of(Store store, Bytes value) {
    SharedString shared = value instanceof Shareable pages ? pages.share() : null;
    try {
      return of(store, value, shared != null && shared.isIn(store.sharedPages()) ? shared : null);
    } finally {
      if (shared != null) {
        shared.release();
      }
    }
  }

  /** The last page is always a copy, since it must end in zeros. */
  private static PagedString of(Store store, Bytes value, @Nullable SharedString shared) {
    int skew = shared == null ? 0 : shared.skew();
    return filled(
        ofLength(store, value.length(), skew),
        string -> {
          int pages = string.pagesFor(value.length());
          int page = 0;
          for (; shared != null && page < pages - 1; page++) {
            if (shared.capacity(page) > 0) {
              store.sharedPages().own(shared.page(page), shared.capacity(page));
              string.setPage(page, shared.page(page), shared.capacity(page));
            }
          }
          for (; page < pages; page++) {
            int from = page == 0 ? skew : 0;
            int to = Math.min(skew + value.length() - page * PAGE_BYTES, PAGE_BYTES);
            int capacity = SharedPages.capacityFor(to);
            long copy = store.sharedPages().allocate(capacity);
            Memory.write(copy + from, value, page * PAGE_BYTES + from - skew, to - from);
            Memory.zero(copy + to, capacity - to);
            string.setPage(page, copy, capacity);
          }
        });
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

  /** Whether all its bytes are in pages that nobody else sees or holds. */
  boolean isWritableAsItIs() {
    boolean writable = !store.allPins().sees(birth());
    for (int page = 0; writable && page < pagesFor(length()); page++) {
      writable =
          capacityOf(page) >= Math.min(skew() + length() - page * PAGE_BYTES, PAGE_BYTES)
              && !SharedPages.isShared(addressOf(page));
    }
    return writable;
  }

  /** Only for a private root. It gets all the memory first, so that a failure changes no byte. */
  void write(int offset, Bytes part) {
    int end = offset + part.length();
    int skew = skew();
    extendDirectory(end);
    for (int page = (skew + offset) / PAGE_BYTES; page < pagesFor(end); page++) {
      makeWritable(page, Math.min(skew + end - page * PAGE_BYTES, PAGE_BYTES));
    }
    for (int at = offset; at < end; ) {
      int inPage = (skew + at) % PAGE_BYTES;
      int count = Math.min(end - at, PAGE_BYTES - inPage);
      Memory.write(addressOf((skew + at) / PAGE_BYTES) + inPage, part, at - offset, count);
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
    int start = skew() + from;
    for (int done = 0; done < count; ) {
      int page = (start + done) / PAGE_BYTES;
      int inPage = (start + done) % PAGE_BYTES;
      int part = Math.min(count - done, PAGE_BYTES - inPage);
      SharedPages.read(addressOf(page), capacityOf(page), inPage, target, offset + done, part);
      done += part;
    }
  }

  @Override
  public void forEachPart(int from, int count, Consumer<ByteBuffer> reader) {
    Objects.checkFromIndexSize(from, count, length());
    for (int at = skew() + from, end = at + count; at < end; at += PAGE_BYTES - at % PAGE_BYTES) {
      SharedPages.lend(
          addressOf(at / PAGE_BYTES),
          capacityOf(at / PAGE_BYTES),
          at % PAGE_BYTES,
          Math.min(end - at, PAGE_BYTES - at % PAGE_BYTES),
          reader);
    }
  }

  @Override
  public SharedString share(int from, int count) {
    Objects.checkFromIndexSize(from, count, length());
    int start = skew() + from;
    SharedString shared = SharedString.toBorrow(store.sharedPages(), start % PAGE_BYTES, count);
    for (int page = start / PAGE_BYTES; page < pagesFor(from + count); page++) {
      shared.borrow(addressOf(page), capacityOf(page));
    }
    return shared;
  }

  @Override
  protected Kind<?> kind() {
    return KIND;
  }

  @Override
  protected List<Movable> parts() {
    return List.of(
        (_, budget) -> {
          compactPages(budget);
          return 0;
        });
  }

  @Override
  protected long elementCount() {
    return 0;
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
    PagedString copy = ofLength(store, length(), skew());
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
        store.sharedPages().disown(addressOf(freedPages), capacityOf(freedPages));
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
      long moved = old == Memory.NULL ? old : store.sharedPages().relocate(old, capacityOf(page));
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

  /** Ensures that a page has this capacity at least, and that nobody else sees it. */
  private void makeWritable(int page, int needed) {
    long old = addressOf(page);
    int oldCapacity = capacityOf(page);
    long birth = Memory.getLong(itemOf(page) + Long.BYTES) >>> CAPACITY_BITS;
    boolean seen = oldCapacity > 0 && (store.allPins().sees(birth) || SharedPages.isShared(old));
    if (needed <= oldCapacity && !seen) {
      return;
    }
    int capacity =
        needed <= oldCapacity
            ? oldCapacity
            : SharedPages.capacityFor(Math.clamp(2L * oldCapacity, needed, PAGE_BYTES));
    long copy = store.sharedPages().allocate(capacity);
    Memory.copy(old, copy, oldCapacity);
    Memory.zero(copy + oldCapacity, capacity - oldCapacity);
    setPage(page, copy, capacity);
    if (oldCapacity > 0) {
      store.allPins().retirePage(old, oldCapacity, birth);
    }
  }

  private void setPage(int page, long block, int capacity) {
    Memory.addLong(
        root() + BYTES_IN_PAGES,
        SharedPages.blockBytes(capacity) - SharedPages.blockBytes(capacityOf(page)));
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

  private int skew() {
    return Memory.getInt(root() + SKEW);
  }

  private int pagesFor(int length) {
    return Math.ceilDiv(skew() + length, PAGE_BYTES);
  }

  private int directoryBytesFor(int length) {
    return SizeClasses.round(pagesFor(length) * ITEM_BYTES);
  }
}
