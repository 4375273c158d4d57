package io.baton.store.tree;

import io.baton.store.Packed;
import io.baton.store.memory.Internal;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds {@code PackedItems} by index, in constant time for each step of a walk in either direction.
 * They have no back links, so the first step backwards notes where all of them start.
 */
@Internal
public final class PackedWalk {
  private final int stride;
  private long start;
  private int count;
  private int itemBytes;
  private int index;
  private long address;
  private int @Nullable [] offsets;

  /** An index stands for {@code stride} items in a row. */
  public PackedWalk(int stride) {
    this.stride = stride;
  }

  /** Starts afresh, as it must once the items have changed. */
  public void open(long start, int count) {
    open(start, count, 0);
  }

  /** The same, given the size that every item has, or else 0. */
  void open(long start, int count, int itemBytes) {
    this.itemBytes = itemBytes;
    this.start = start;
    this.count = count;
    index = 0;
    address = start;
    offsets = null;
  }

  void jumpTo(int known, long itsAddress) {
    index = known;
    address = itsAddress;
  }

  /** The index may be the count, which gives the address after the last item. */
  public long addressOf(int wanted) {
    if (itemBytes > 0) {
      return start + (long) wanted * stride * itemBytes;
    }
    if (wanted < index) {
      return start + offsets()[wanted];
    }
    address = skip(address, wanted - index);
    index = wanted;
    return address;
  }

  /** Counts the indexes that pass a test, which all up to some index must pass and none after. */
  public int search(IntPredicate isBefore) {
    int low = 0;
    int high = count;
    long lowAddress = start;
    while (true) {
      // Every later probe lies ahead of here, so that none needs the offsets.
      index = low;
      address = lowAddress;
      if (low == high) {
        return low;
      }
      int middle = (low + high) >>> 1;
      if (isBefore.test(middle)) {
        low = middle + 1;
        lowAddress = addressOf(low);
      } else {
        high = middle;
      }
    }
  }

  private int[] offsets() {
    if (offsets == null) {
      offsets = new int[count];
      for (int i = 1; i < count; i++) {
        offsets[i] = (int) (skip(start + offsets[i - 1], 1) - start);
      }
    }
    return offsets;
  }

  private long skip(long from, int indexes) {
    long at = from;
    for (int i = indexes * stride; i > 0; i--) {
      at += Packed.sizeAt(at);
    }
    return at;
  }
}
