package io.baton.store;

import io.baton.store.memory.Allocator;
import io.baton.store.memory.Memory;

/**
 * A stack of what a {@link Pin} keeps. It is off-heap, as a long save may retire many millions.
 *
 * <p>It is a chain of chunks, each the address of the next and then records of an address, a birth
 * and a size. Every chunk but the first is full. A long string's page has its capacity, negated,
 * for a size.
 */
final class RetiredBlocks {
  /**
   * In place of a size: the address is the root of a {@link LargeValue}, and stands for all of it.
   */
  static final int WHOLE_VALUE = 0;

  private static final int BIRTH = 8;
  private static final int SIZE = 16;
  private static final int RECORD_BYTES = 20;
  private static final int RECORDS = 25;
  private static final int CHUNK_BYTES = Long.BYTES + RECORDS * RECORD_BYTES;

  interface Receiver {
    void accept(long address, int size, long birth);
  }

  private final Allocator allocator;
  private long chunk = Memory.NULL;
  private int count = RECORDS;

  RetiredBlocks(Allocator allocator) {
    this.allocator = allocator;
  }

  boolean isEmpty() {
    return chunk == Memory.NULL;
  }

  void push(long address, int size, long birth) {
    if (count == RECORDS) {
      long first = allocator.allocateEssential(CHUNK_BYTES);
      Memory.putLong(first, chunk);
      chunk = first;
      count = 0;
    }
    long record = recordAt(count++);
    Memory.putLong(record, address);
    Memory.putLong(record + BIRTH, birth);
    Memory.putInt(record + SIZE, size);
  }

  void pop(Receiver receiver) {
    long record = recordAt(--count);
    receiver.accept(
        Memory.getLong(record), Memory.getInt(record + SIZE), Memory.getLong(record + BIRTH));
    if (count == 0) {
      long next = Memory.getLong(chunk);
      allocator.free(chunk, CHUNK_BYTES);
      chunk = next;
      count = RECORDS;
    }
  }

  private long recordAt(int index) {
    return chunk + Long.BYTES + (long) index * RECORD_BYTES;
  }
}
