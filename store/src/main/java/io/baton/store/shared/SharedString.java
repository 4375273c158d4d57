package io.baton.store.shared;

import static io.baton.store.shared.SharedPages.PAGE_BYTES;

import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * An immutable long string that keeps its pages alive until it is released. Each holder has a
 * string of its own, from {@link #share}. One that is being filled owns its pages, so they count as
 * data; any other borrows them.
 */
public final class SharedString implements Shareable {
  private static final int INITIAL_PAGES = 8;

  private final SharedPages store;
  private final boolean owner;

  /** Where in the first page the string begins. */
  private final int skew;

  private final int length;
  private long[] pages = new long[INITIAL_PAGES];
  private int[] capacities = new int[INITIAL_PAGES];
  private int pageCount;
  private int releasedPages;
  private int filled;

  private SharedString(SharedPages store, boolean owner, int skew, int length) {
    this.store = store;
    this.owner = owner;
    this.skew = skew;
    this.length = length;
    this.filled = owner ? 0 : length;
  }

  /** A string that takes pages only as {@link #fill} brings its bytes. */
  @Internal
  public static SharedString toFill(SharedPages store, int length) {
    return new SharedString(store, /* owner= */ true, 0, length);
  }

  /** A string whose pages are then given to {@link #borrow}, in order. */
  @Internal
  public static SharedString toBorrow(SharedPages store, int skew, int length) {
    return new SharedString(store, /* owner= */ false, skew, length);
  }

  @Internal
  public void borrow(long page, int capacity) {
    if (capacity > 0) {
      store.borrow(page);
    }
    add(page, capacity);
  }

  /** How many bytes {@link #fill} has yet to bring. */
  public int missingBytes() {
    return length - filled;
  }

  /**
   * Adds the next bytes.
   *
   * @throws StoreFullException after which the string can only be released
   */
  public void fill(Bytes source, int from, int count) {
    Objects.checkFromIndexSize(filled, count, length);
    for (int done = 0; done < count; ) {
      int inPage = filled % PAGE_BYTES;
      if (inPage == 0) {
        int capacity = SharedPages.capacityFor(Math.min(missingBytes(), PAGE_BYTES));
        add(store.allocate(capacity), capacity);
      }
      int part = Math.min(count - done, PAGE_BYTES - inPage);
      Memory.write(pages[pageCount - 1] + inPage, source, from + done, part);
      done += part;
      filled += part;
    }
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public void copyTo(int from, byte[] target, int offset, int count) {
    checkReadable(from, count);
    for (int done = 0; done < count; ) {
      int page = (skew + from + done) / PAGE_BYTES;
      int inPage = (skew + from + done) % PAGE_BYTES;
      int part = Math.min(count - done, PAGE_BYTES - inPage);
      SharedPages.read(pages[page], capacities[page], inPage, target, offset + done, part);
      done += part;
    }
  }

  @Override
  public void forEachPart(int from, int count, Consumer<ByteBuffer> reader) {
    checkReadable(from, count);
    for (int at = skew + from, end = at + count; at < end; at += PAGE_BYTES - at % PAGE_BYTES) {
      SharedPages.lend(
          pages[at / PAGE_BYTES],
          capacities[at / PAGE_BYTES],
          at % PAGE_BYTES,
          Math.min(end - at, PAGE_BYTES - at % PAGE_BYTES),
          reader);
    }
  }

  @Override
  public SharedString share(int from, int count) {
    checkReadable(from, count);
    int start = skew + from;
    SharedString part = toBorrow(store, start % PAGE_BYTES, count);
    for (int page = start / PAGE_BYTES; page < Math.ceilDiv(start + count, PAGE_BYTES); page++) {
      part.borrow(pages[page], capacities[page]);
    }
    return part;
  }

  /** Reads a share of the string, and lets go of what has been read. Closing releases the rest. */
  public ReadableByteChannel open() {
    return new Reader(share());
  }

  /** Lets go of the whole pages before an offset, which can then no longer be read. */
  public void releaseBefore(int offset) {
    releasePages((skew + offset) / PAGE_BYTES);
  }

  /** Lets go of all pages. Doing so again is harmless. */
  public void release() {
    releasePages(pageCount);
  }

  /** Whether its pages are among these, so that a value of theirs can own them. */
  @Internal
  public boolean isIn(SharedPages other) {
    return store.equals(other);
  }

  @Internal
  public int skew() {
    return skew;
  }

  @Internal
  public long page(int index) {
    checkReadable(0, length);
    return pages[index];
  }

  @Internal
  public int capacity(int index) {
    return capacities[index];
  }

  private void add(long page, int capacity) {
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pageCount);
      capacities = Arrays.copyOf(capacities, 2 * pageCount);
    }
    pages[pageCount] = page;
    capacities[pageCount++] = capacity;
  }

  private void releasePages(int end) {
    for (; releasedPages < end && !store.isClosed(); releasedPages++) {
      int capacity = capacities[releasedPages];
      if (owner) {
        store.disown(pages[releasedPages], capacity);
      } else if (capacity > 0) {
        store.giveBack(pages[releasedPages], capacity);
      }
    }
  }

  private void checkReadable(int from, int count) {
    Objects.checkFromIndexSize(from, count, filled);
    if (store.isClosed() || (count > 0 && (skew + from) / PAGE_BYTES < releasedPages)) {
      throw new IllegalStateException("the string has been released");
    }
  }

  private static final class Reader implements ReadableByteChannel {
    private boolean closed;
    private final SharedString string;
    private int position;

    Reader(SharedString string) {
      this.string = string;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      if (string.store.isClosed()) {
        throw new IOException("the store is closed");
      }
      int count = Math.min(target.remaining(), string.length - position);
      string.forEachPart(position, count, target::put);
      position += count;
      string.releaseBefore(position);
      return count == 0 && position == string.length ? -1 : count;
    }

    @Override
    public boolean isOpen() {
      return !closed;
    }

    @Override
    public void close() {
      closed = true;
      string.release();
    }
  }
}
