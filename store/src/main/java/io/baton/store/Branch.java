package io.baton.store;

import io.baton.store.memory.Allocator;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;

/**
 * The layout of an inner node of a {@link PagedTable}, which chooses a child by up to eight more
 * bits of the hash. As in extendible hashing, a page that needs fewer bits than its neighbours
 * fills several places.
 *
 * <p>A <i>node</i> is the address of a {@link Page}, or that of a branch plus one.
 *
 * <pre>
 * 8 bytes       birth (48 bits), depth (8), bits (8)
 * 8 per place   the child's node
 * 4 per place   the number of pages up to and including this place, for random picks
 * </pre>
 */
final class Branch {
  private static final int MAX_BITS = 8;
  private static final int MARK = 1;

  private Branch() {}

  static boolean isBranch(long node) {
    return (node & MARK) != 0;
  }

  static long childAt(long branch, long hash) {
    return child(branch, indexOf(branch, hash));
  }

  static long pageAt(long root, long hash) {
    long node = root;
    while (isBranch(node)) {
      node = childAt(node, hash);
    }
    return node;
  }

  static int pages(long node) {
    return isBranch(node) ? pagesThrough(node, places(node) - 1) : 1;
  }

  /** The page that so many others come before. */
  static long pageOfRank(long root, int rank) {
    long node = root;
    for (int left = rank; isBranch(node); ) {
      int low = 0;
      for (int step = places(node) / 2; step > 0; step /= 2) {
        low += pagesThrough(node, low + step - 1) <= left ? step : 0;
      }
      left -= low == 0 ? 0 : pagesThrough(node, low - 1);
      node = child(node, low);
    }
    return node;
  }

  /**
   * Makes a page the holder of its range of hashes, whatever held them before. This one step
   * replaces, splits and merges pages. Branches that a view sees are copied on the way down, and it
   * cannot fail.
   *
   * @return what takes the place of {@code node}, which lies at {@code depth}
   */
  static long install(PagedTable table, long node, int depth, long page) {
    int pageBits = Page.depth(page) - depth;
    if (pageBits == 0) {
      retireIfBranch(table, node);
      return page;
    }
    long branch = writable(table, node, depth, Math.min(pageBits, MAX_BITS));
    int first = indexOf(branch, Page.start(page));
    int end = first + (pageBits > MAX_BITS ? 1 : 1 << (bits(branch) - pageBits));
    if (pageBits > MAX_BITS) {
      setChild(branch, first, install(table, child(branch, first), depth + MAX_BITS, page));
    } else {
      retireIfBranch(table, child(branch, first));
      for (int i = first; i < end; i++) {
        setChild(branch, i, page);
      }
    }
    if (branch == node) {
      countPages(branch, first, end);
    } else {
      countPages(branch, 0, places(branch));
    }
    return branch;
  }

  /**
   * Moves the way to a hash out of sparse slabs, its page included, and returns the node's new
   * value. Only while no view is open.
   */
  static long relocate(Allocator allocator, long node, long hash) {
    if (!isBranch(node)) {
      return allocator.relocate(node, Page.bytes(node));
    }
    long branch = allocator.relocate(node - MARK, bytes(node)) + MARK;
    long old = childAt(branch, hash);
    long moved = relocate(allocator, old, hash);
    for (int i = 0; moved != old && i < places(branch); i++) {
      if (child(branch, i) == old) {
        setChild(branch, i, moved);
      }
    }
    return branch;
  }

  /** Frees the branches of a table, of which there are few. It reads no page. */
  static void freeAll(Allocator allocator, long node) {
    if (isBranch(node)) {
      for (int i = 0; i < places(node); i++) {
        freeAll(allocator, child(node, i));
      }
      allocator.free(node - MARK, bytes(node));
    }
  }

  /** The node as a branch of at least so many bits that no view sees. */
  private static long writable(PagedTable table, long node, int depth, int wantedBits) {
    int oldBits = isBranch(node) ? bits(node) : 0;
    if (oldBits >= wantedBits && !table.isSeen(birth(node))) {
      return node;
    }
    int bits = Math.max(oldBits, wantedBits);
    long branch = table.store.allocator().allocateEssential(bytesFor(bits)) + MARK;
    Memory.putLong(branch - MARK, table.store.epoch() << Short.SIZE | depth << Byte.SIZE | bits);
    for (int i = 0; i < 1 << bits; i++) {
      setChild(branch, i, isBranch(node) ? child(node, i >> (bits - oldBits)) : node);
    }
    table.grewBy(bytes(branch));
    retireIfBranch(table, node);
    return branch;
  }

  private static void retireIfBranch(PagedTable table, long node) {
    if (isBranch(node)) {
      table.retire(node - MARK, bytes(node), birth(node));
    }
  }

  /** Corrects the counts after the places from {@code first} until {@code end} have changed. */
  private static void countPages(long branch, int first, int end) {
    int places = places(branch);
    long counts = placeOf(branch, places);
    int pages = first == 0 ? 0 : pagesThrough(branch, first - 1);
    long previous = first == 0 ? Memory.NULL : child(branch, first - 1);
    for (int place = first; place <= end && place < places; place++) {
      long child = child(branch, place);
      pages += child == previous ? 0 : pages(child);
      previous = child;
      if (place == end) {
        shiftCounts(counts, place, places, pages - pagesThrough(branch, place));
      } else {
        Memory.putInt(counts + (long) place * Integer.BYTES, pages);
      }
    }
  }

  private static void shiftCounts(long counts, int first, int end, int change) {
    for (int place = first; change != 0 && place < end; place++) {
      long count = counts + (long) place * Integer.BYTES;
      Memory.putInt(count, Memory.getInt(count) + change);
    }
  }

  private static int pagesThrough(long branch, int index) {
    return Memory.getInt(placeOf(branch, places(branch)) + (long) index * Integer.BYTES);
  }

  private static int indexOf(long branch, long hash) {
    long header = Memory.getLong(branch - MARK);
    return (int) (hash << (byte) (header >>> Byte.SIZE) >>> (Long.SIZE - (byte) header));
  }

  private static long birth(long branch) {
    return Memory.getLong(branch - MARK) >>> Short.SIZE;
  }

  private static int bits(long branch) {
    return (byte) Memory.getLong(branch - MARK);
  }

  private static int places(long branch) {
    return 1 << bits(branch);
  }

  private static int bytes(long branch) {
    return bytesFor(bits(branch));
  }

  private static int bytesFor(int bits) {
    return SizeClasses.round(Long.BYTES + ((Long.BYTES + Integer.BYTES) << bits));
  }

  private static long child(long branch, int index) {
    return Memory.getLong(placeOf(branch, index));
  }

  private static void setChild(long branch, int index, long node) {
    Memory.putLong(placeOf(branch, index), node);
  }

  private static long placeOf(long branch, int index) {
    return branch - MARK + (1L + index) * Long.BYTES;
  }
}
