package io.baton.store;

import static io.baton.store.Memory.NULL;

import java.util.HashSet;
import java.util.Set;

/**
 * Hands out blocks aligned to 8 bytes. A slab holds blocks of one size class, and the slabs of a
 * class that have room form a list. Blocks have no header, so a caller gives the size back too.
 */
final class Allocator {
  // A slab's header.
  private static final int FREE_LIST = 0;
  private static final int NEVER_USED = 8;
  private static final int BLOCKS_LEFT = 16;
  private static final int BLOCKS = 20;
  private static final int PREVIOUS = 24;
  private static final int NEXT = 32;

  private final SlabPool pool;
  private final long[] slabsWithRoom = new long[SizeClasses.COUNT];
  private final Set<Long> oversizeBlocks = new HashSet<>();
  private long oversizeBytes;
  private long usedBytes;
  private long limitBytes = Long.MAX_VALUE;

  Allocator(SlabPool pool) {
    this.pool = pool;
  }

  /** Returns {@link SizeClasses#round} bytes with arbitrary contents. */
  long allocate(int size) {
    int rounded = SizeClasses.round(size);
    if (rounded > limitBytes - usedBytes) {
      throw new StoreFullException(rounded);
    }
    long block = rounded <= SizeClasses.LARGEST ? takeFromSlab(rounded) : takeOversize(rounded);
    usedBytes += rounded;
    return block;
  }

  void free(long block, int size) {
    int rounded = SizeClasses.round(size);
    usedBytes -= rounded;
    if (rounded <= SizeClasses.LARGEST) {
      returnToSlab(block, SizeClasses.classOf(rounded));
    } else {
      oversizeBlocks.remove(block);
      oversizeBytes -= rounded;
      Libc.free(block);
    }
  }

  /** Makes allocations beyond this total fail as if the system had refused them. */
  void limitTo(long bytes) {
    limitBytes = bytes;
  }

  long usedBytes() {
    return usedBytes;
  }

  long reservedBytes() {
    return pool.reservedBytes() + oversizeBytes;
  }

  void close() {
    oversizeBlocks.forEach(Libc::free);
    oversizeBlocks.clear();
    pool.close();
    oversizeBytes = 0;
    usedBytes = 0;
  }

  private long takeOversize(int size) {
    long block = Libc.allocate(SizeClasses.OVERSIZE_GRAIN, size);
    oversizeBlocks.add(block);
    oversizeBytes += size;
    return block;
  }

  private long takeFromSlab(int size) {
    int sizeClass = SizeClasses.classOf(size);
    long slab = slabsWithRoom[sizeClass];
    if (slab == NULL) {
      slab = openSlab(sizeClass);
    }
    long block = Memory.getLong(slab + FREE_LIST);
    if (block != NULL) {
      Memory.putLong(slab + FREE_LIST, Memory.getLong(block));
    } else {
      block = Memory.getLong(slab + NEVER_USED);
      Memory.putLong(slab + NEVER_USED, block + size);
    }
    int left = Memory.getInt(slab + BLOCKS_LEFT) - 1;
    Memory.putInt(slab + BLOCKS_LEFT, left);
    if (left == 0) {
      unlink(slab, sizeClass);
    }
    return block;
  }

  private void returnToSlab(long block, int sizeClass) {
    long slab = block & -SlabPool.SLAB_BYTES;
    Memory.putLong(block, Memory.getLong(slab + FREE_LIST));
    Memory.putLong(slab + FREE_LIST, block);
    int left = Memory.getInt(slab + BLOCKS_LEFT) + 1;
    Memory.putInt(slab + BLOCKS_LEFT, left);
    if (left == 1) {
      link(slab, sizeClass);
    } else if (left == Memory.getInt(slab + BLOCKS)) {
      unlink(slab, sizeClass);
      pool.giveBack(slab);
    }
  }

  private long openSlab(int sizeClass) {
    long slab = pool.take();
    int blocks =
        (SlabPool.SLAB_BYTES - SizeClasses.SLAB_HEADER_BYTES) / SizeClasses.sizeOf(sizeClass);
    Memory.putLong(slab + FREE_LIST, NULL);
    Memory.putLong(slab + NEVER_USED, slab + SizeClasses.SLAB_HEADER_BYTES);
    Memory.putInt(slab + BLOCKS_LEFT, blocks);
    Memory.putInt(slab + BLOCKS, blocks);
    link(slab, sizeClass);
    return slab;
  }

  private void link(long slab, int sizeClass) {
    long next = slabsWithRoom[sizeClass];
    Memory.putLong(slab + PREVIOUS, NULL);
    Memory.putLong(slab + NEXT, next);
    if (next != NULL) {
      Memory.putLong(next + PREVIOUS, slab);
    }
    slabsWithRoom[sizeClass] = slab;
  }

  private void unlink(long slab, int sizeClass) {
    long previous = Memory.getLong(slab + PREVIOUS);
    long next = Memory.getLong(slab + NEXT);
    if (previous == NULL) {
      slabsWithRoom[sizeClass] = next;
    } else {
      Memory.putLong(previous + NEXT, next);
    }
    if (next != NULL) {
      Memory.putLong(next + PREVIOUS, previous);
    }
  }
}
