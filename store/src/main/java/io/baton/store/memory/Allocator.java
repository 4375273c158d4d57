package io.baton.store.memory;

import static io.baton.store.memory.Memory.NULL;

import org.jspecify.annotations.Nullable;

/**
 * Hands out blocks aligned to 8 bytes. A slab holds blocks of one size class, and the slabs of a
 * class that have room form a list. Blocks have no header, so a caller gives the size back too.
 *
 * <p>A slab that is being emptied is on a second list, and gets no new blocks.
 */
@Internal
public final class Allocator {
  // A slab's header.
  private static final int FREE_LIST = 0;
  private static final int NEVER_USED = 8;
  private static final int BLOCKS_LEFT = 16;
  private static final int BLOCKS = 20;
  private static final int PREVIOUS = 24;
  private static final int NEXT = 32;
  private static final int LIST = 40;

  private static final int EMPTYING = SizeClasses.COUNT;

  /** Enough for the essential blocks of several writes, each of which could open a few slabs. */
  private static final int RESERVED_SLABS = 4;

  private final SlabPool pool;

  /** Untouched slabs, for {@link #allocateEssential} once the system refuses more. */
  private final LongStack reserve = new LongStack();

  /** For each class its slabs with room, and from {@link #EMPTYING} on those being emptied. */
  private final long[] lists = new long[2 * SizeClasses.COUNT];

  private final long[] slabs = new long[SizeClasses.COUNT];
  private final long[] emptyingSlabs = new long[SizeClasses.COUNT];
  private final long[] freeBlocks = new long[SizeClasses.COUNT];
  private final OversizeBlocks oversize = new OversizeBlocks();
  private long usedBytes;
  private long movedBlocks;
  private long keptBlocks;
  private long limitBytes = Long.MAX_VALUE;
  private long reservedLimitBytes = Long.MAX_VALUE;
  private @Nullable Faults faults;
  private boolean limitWaived;
  private long emptiedSlabs;

  public Allocator(SlabPool pool) {
    this.pool = pool;
  }

  /** Returns {@link SizeClasses#round} bytes with arbitrary contents. */
  public long allocate(int size) {
    int rounded = SizeClasses.round(size);
    if (!fits(rounded)) {
      throw new StoreFullException(rounded);
    }
    long block = rounded <= SizeClasses.LARGEST ? takeFromSlab(rounded) : takeOversize(rounded);
    usedBytes += rounded;
    return block;
  }

  /**
   * Allocates a block of at most {@link SizeClasses#LARGEST} bytes for a change that has begun and
   * must not fail, such as the split of a branch. It ignores the limit, and draws on a reserve that
   * other allocations must fill before they get a slab.
   */
  public long allocateEssential(int size) {
    int rounded = SizeClasses.round(size);
    int sizeClass = SizeClasses.classOf(rounded);
    if (lists[sizeClass] == NULL) {
      open(takeEssentialSlab(), sizeClass);
    }
    usedBytes += rounded;
    return takeFromSlab(rounded);
  }

  public void free(long block, int size) {
    int rounded = SizeClasses.round(size);
    usedBytes -= rounded;
    if (rounded <= SizeClasses.LARGEST) {
      returnToSlab(block, SizeClasses.classOf(rounded));
    } else {
      oversize.giveBack(block, rounded);
    }
  }

  /** Returns where the block is now: elsewhere if its slab is worth emptying. */
  public long relocate(long block, int size) {
    int rounded = SizeClasses.round(size);
    if (rounded > SizeClasses.LARGEST || !isToBeEmptied(slabOf(block), rounded)) {
      keptBlocks++;
      return block;
    }
    movedBlocks++;
    long moved = takeFromSlab(rounded);
    Memory.copy(block, moved, rounded);
    returnToSlab(block, SizeClasses.classOf(rounded));
    return moved;
  }

  /** Puts a slab that was to be emptied back in use. Returns whether there was one. */
  public boolean stopEmptyingOne() {
    for (int sizeClass = 0; sizeClass < SizeClasses.COUNT; sizeClass++) {
      long slab = lists[EMPTYING + sizeClass];
      if (slab != NULL) {
        unlink(slab);
        link(slab, sizeClass);
        emptyingSlabs[sizeClass]--;
        return true;
      }
    }
    return false;
  }

  /** The slabs that would be empty if every class's blocks lay side by side. */
  public long reclaimableBytes() {
    long empty = 0;
    for (int sizeClass = 0; sizeClass < SizeClasses.COUNT; sizeClass++) {
      empty += freeBlocks[sizeClass] / blocksPerSlab(sizeClass);
    }
    return empty * SlabPool.SLAB_BYTES;
  }

  /** Makes allocations beyond this total fail as if the system had refused them. */
  public void limitTo(long bytes) {
    limitBytes = bytes;
    limitWaived = false;
  }

  /** Fails unless this much more is within the limit, and then waives that until it is set anew. */
  public void reserve(long bytes) {
    if (!limitWaived && isOverLimit(bytes)) {
      throw new StoreFullException(bytes);
    }
    limitWaived = true;
  }

  public void inject(Faults injected) {
    faults = injected;
  }

  /** The same for {@link #reservedBytes}. Room in the slabs that it has can still be used. */
  public void limitReservedTo(long bytes) {
    reservedLimitBytes = bytes;
  }

  /** How often {@link #relocate} has moved a block. */
  public long movedBlocks() {
    return movedBlocks;
  }

  /** How often it has left one where it was. */
  public long keptBlocks() {
    return keptBlocks;
  }

  /** All that {@link #relocate} has ever won back. */
  public long emptiedBytes() {
    return emptiedSlabs * SlabPool.SLAB_BYTES;
  }

  public long usedBytes() {
    return usedBytes;
  }

  public long reservedBytes() {
    return pool.reservedBytes() - (long) reserve.size() * SlabPool.SLAB_BYTES + oversize.bytes();
  }

  public void close() {
    oversize.close();
    pool.close();
    reserve.clear();

    usedBytes = 0;
  }

  private boolean fits(int bytes) {
    return (limitWaived || !isOverLimit(bytes)) && (faults == null || !faults.systemRefuses());
  }

  private boolean isOverLimit(long bytes) {
    return bytes > limitBytes - usedBytes || (faults != null && faults.limitIsReached());
  }

  private long takeOversize(int size) {
    requireSystemMemory(size);
    return oversize.take(size);
  }

  private void requireSystemMemory(int bytes) {
    if (bytes > reservedLimitBytes - reservedBytes()) {
      throw new StoreFullException(bytes);
    }
  }

  private long takeFromSlab(int size) {
    int sizeClass = SizeClasses.classOf(size);
    long slab = lists[sizeClass];
    if (slab == NULL) {
      slab = open(takeSlab(), sizeClass);
    }
    long block = Memory.getLong(slab + FREE_LIST);
    if (block != NULL) {
      Memory.putLong(slab + FREE_LIST, Memory.getLong(block));
    } else {
      block = Memory.getLong(slab + NEVER_USED);
      Memory.putLong(slab + NEVER_USED, block + size);
    }
    freeBlocks[sizeClass]--;
    int left = Memory.getInt(slab + BLOCKS_LEFT) - 1;
    Memory.putInt(slab + BLOCKS_LEFT, left);
    if (left == 0) {
      unlink(slab);
    }
    return block;
  }

  private void returnToSlab(long block, int sizeClass) {
    long slab = slabOf(block);
    assert isInUse(slab, block, sizeClass) : "not a block of this size, or freed twice";
    Memory.putLong(block, Memory.getLong(slab + FREE_LIST));
    Memory.putLong(slab + FREE_LIST, block);
    freeBlocks[sizeClass]++;
    int left = Memory.getInt(slab + BLOCKS_LEFT) + 1;
    Memory.putInt(slab + BLOCKS_LEFT, left);
    if (left == 1) {
      link(slab, sizeClass);
    } else if (left == Memory.getInt(slab + BLOCKS)) {
      closeSlab(slab, sizeClass);
    }
  }

  /** Chooses slabs that are emptier than the mean, as long as the others can take their blocks. */
  private boolean isToBeEmptied(long slab, int size) {
    int sizeClass = SizeClasses.classOf(size);
    if (isEmptying(slab)) {
      return lists[sizeClass] != NULL;
    }
    long free = freeBlocks[sizeClass];
    if (Memory.getInt(slab + BLOCKS_LEFT) < Math.max(1, free / slabs[sizeClass])
        || free < (emptyingSlabs[sizeClass] + 1) * Memory.getInt(slab + BLOCKS)) {
      return false;
    }
    unlink(slab);
    link(slab, EMPTYING + sizeClass);
    emptyingSlabs[sizeClass]++;
    return true;
  }

  private long takeSlab() {
    if (!pool.hasSpare()) {
      requireSystemMemory(SlabPool.SLAB_BYTES);
    }
    while (reserve.size() < RESERVED_SLABS) {
      reserve.push(pool.take());
    }
    return pool.take();
  }

  private long takeEssentialSlab() {
    try {
      return pool.take();
    } catch (StoreFullException e) {
      if (reserve.isEmpty()) {
        throw e;
      }
      return reserve.pop();
    }
  }

  private long open(long slab, int sizeClass) {
    int blocks = blocksPerSlab(sizeClass);
    Memory.putLong(slab + FREE_LIST, NULL);
    Memory.putLong(slab + NEVER_USED, slab + SizeClasses.SLAB_HEADER_BYTES);
    Memory.putInt(slab + BLOCKS_LEFT, blocks);
    Memory.putInt(slab + BLOCKS, blocks);
    link(slab, sizeClass);
    slabs[sizeClass]++;
    freeBlocks[sizeClass] += blocks;
    return slab;
  }

  private void closeSlab(long slab, int sizeClass) {
    if (isEmptying(slab)) {
      emptyingSlabs[sizeClass]--;
      emptiedSlabs++;
    }
    slabs[sizeClass]--;
    freeBlocks[sizeClass] -= Memory.getInt(slab + BLOCKS);
    unlink(slab);
    pool.giveBack(slab);
  }

  private void link(long slab, int list) {
    long next = lists[list];
    Memory.putInt(slab + LIST, list);
    Memory.putLong(slab + PREVIOUS, NULL);
    Memory.putLong(slab + NEXT, next);
    if (next != NULL) {
      Memory.putLong(next + PREVIOUS, slab);
    }
    lists[list] = slab;
  }

  private void unlink(long slab) {
    long previous = Memory.getLong(slab + PREVIOUS);
    long next = Memory.getLong(slab + NEXT);
    if (previous == NULL) {
      lists[Memory.getInt(slab + LIST)] = next;
    } else {
      Memory.putLong(previous + NEXT, next);
    }
    if (next != NULL) {
      Memory.putLong(next + PREVIOUS, previous);
    }
  }

  /** Cheap checks only: a block that was freed earlier than the slab's last one goes unnoticed. */
  private static boolean isInUse(long slab, long block, int sizeClass) {
    return Memory.getInt(slab + LIST) % EMPTYING == sizeClass
        && (block - slab - SizeClasses.SLAB_HEADER_BYTES) % SizeClasses.sizeOf(sizeClass) == 0
        && block < Memory.getLong(slab + NEVER_USED)
        && block != Memory.getLong(slab + FREE_LIST)
        && Memory.getInt(slab + BLOCKS_LEFT) < Memory.getInt(slab + BLOCKS);
  }

  private static boolean isEmptying(long slab) {
    return Memory.getInt(slab + LIST) >= EMPTYING;
  }

  private static long slabOf(long block) {
    return block & -SlabPool.SLAB_BYTES;
  }

  private static int blocksPerSlab(int sizeClass) {
    return (SlabPool.SLAB_BYTES - SizeClasses.SLAB_HEADER_BYTES) / SizeClasses.sizeOf(sizeClass);
  }
}
