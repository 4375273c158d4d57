package io.baton.store.shared;

import io.baton.store.memory.Allocator;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The pages of long strings. Each counts its holders, and is freed when the last lets go. An owner
 * holds it as data, and a borrower only to pass it on. Only a sole holder may change or move it.
 */
@Internal
public final class SharedPages {
  // The counts lie before the page's address.
  private static final int HEADER_BYTES = 8;
  private static final int OWNERS = -8;
  private static final int BORROWERS = -4;

  /** What a full page holds. */
  public static final int PAGE_BYTES = SizeClasses.LARGEST - HEADER_BYTES;

  private static final ByteBuffer ZEROS = ByteBuffer.allocate(PAGE_BYTES).asReadOnlyBuffer();

  private final Allocator allocator;
  private long lentBytes;
  private boolean closed;

  public SharedPages(Allocator allocator) {
    this.allocator = allocator;
  }

  /** The smallest capacity that holds this many bytes. */
  public static int capacityFor(int bytes) {
    return SizeClasses.round(bytes + HEADER_BYTES) - HEADER_BYTES;
  }

  /** The memory that a page of this capacity takes. A gap has no capacity, and takes none. */
  public static int blockBytes(int capacity) {
    return capacity == 0 ? 0 : capacity + HEADER_BYTES;
  }

  public static boolean isShared(long page) {
    return Memory.getInt(page + OWNERS) + Memory.getInt(page + BORROWERS) > 1;
  }

  /** Reads from a page, which goes on with zeros beyond its capacity. */
  public static void read(long page, int capacity, int from, byte[] target, int offset, int count) {
    int stored = Math.clamp((long) capacity - from, 0, count);
    Memory.read(page + from, target, offset, stored);
    Arrays.fill(target, offset + stored, offset + count, (byte) 0);
  }

  /** Like {@link #read}, without a copy. */
  public static void lend(
      long page, int capacity, int from, int count, Consumer<ByteBuffer> reader) {
    int stored = Math.clamp((long) capacity - from, 0, count);
    if (stored > 0) {
      reader.accept(Memory.view(page + from, stored));
    }
    if (stored < count) {
      reader.accept(ZEROS.slice(0, count - stored));
    }
  }

  /** A page with arbitrary contents and one owner. */
  public long allocate(int capacity) {
    long page = allocator.allocate(blockBytes(capacity)) + HEADER_BYTES;
    Memory.putInt(page + OWNERS, 1);
    Memory.putInt(page + BORROWERS, 0);
    return page;
  }

  public void own(long page, int capacity) {
    lentBytes -= count(page + OWNERS, 1) == 1 ? blockBytes(capacity) : 0;
  }

  public void disown(long page, int capacity) {
    if (count(page + OWNERS, -1) == 0) {
      lentBytes += blockBytes(capacity);
      freeIfUnused(page, capacity);
    }
  }

  /** Like {@link Allocator#relocate}, for a page that nobody else holds. */
  public long relocate(long page, int capacity) {
    return isShared(page)
        ? page
        : allocator.relocate(page - HEADER_BYTES, blockBytes(capacity)) + HEADER_BYTES;
  }

  /** The memory of the pages that only borrowers keep alive. */
  public long lentBytes() {
    return lentBytes;
  }

  /** Says that the memory is gone. A link may outlive its node, with a string yet to send. */
  public void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  void borrow(long page) {
    count(page + BORROWERS, 1);
  }

  void giveBack(long page, int capacity) {
    count(page + BORROWERS, -1);
    freeIfUnused(page, capacity);
  }

  private void freeIfUnused(long page, int capacity) {
    if (Memory.getInt(page + OWNERS) == 0 && Memory.getInt(page + BORROWERS) == 0) {
      lentBytes -= blockBytes(capacity);
      allocator.free(page - HEADER_BYTES, blockBytes(capacity));
    }
  }

  private static int count(long address, int change) {
    int count = Memory.getInt(address) + change;
    assert count >= 0 : "a page is released twice";
    Memory.putInt(address, count);
    return count;
  }
}
