package io.baton.store.memory;

import static io.baton.store.memory.Memory.NULL;

/**
 * The blocks that are too large for a slab. Each comes from the C library, with a header that links
 * it into a list, so that all can be freed when the store closes.
 */
final class OversizeBlocks {
  private static final int PREVIOUS = 0;
  private static final int NEXT = 8;
  private static final int HEADER_BYTES = 16;

  /** This much freed memory stays resident, so that churn causes no system calls. */
  private static final long SPARE_BYTES = 4 << 20;

  private long first = NULL;
  private long bytes;

  /** About how much was freed and not yet taken again. */
  private long spareBytes;

  long take(int size) {
    long header = Libc.allocate(HEADER_BYTES, (long) HEADER_BYTES + size);
    Memory.putLong(header + PREVIOUS, NULL);
    Memory.putLong(header + NEXT, first);
    if (first != NULL) {
      Memory.putLong(first + PREVIOUS, header);
    }
    first = header;
    bytes += size;
    spareBytes = Math.max(0, spareBytes - size);
    return header + HEADER_BYTES;
  }

  void giveBack(long block, int size) {
    long header = block - HEADER_BYTES;
    unlink(header);
    bytes -= size;
    if (spareBytes + size <= SPARE_BYTES) {
      spareBytes += size;
    } else {
      // The C library would keep the pages, which slabs cannot use.
      Libc.purgeWithin(block, size);
    }
    Libc.free(header);
  }

  long bytes() {
    return bytes;
  }

  void close() {
    while (first != NULL) {
      long header = first;
      unlink(header);
      Libc.free(header);
    }
    bytes = 0;
  }

  private void unlink(long header) {
    long previous = Memory.getLong(header + PREVIOUS);
    long next = Memory.getLong(header + NEXT);
    assert header == (previous == NULL ? first : Memory.getLong(previous + NEXT))
        : "not an oversize block, or freed twice";
    if (previous == NULL) {
      first = next;
    } else {
      Memory.putLong(previous + NEXT, next);
    }
    if (next != NULL) {
      Memory.putLong(next + PREVIOUS, previous);
    }
  }
}
