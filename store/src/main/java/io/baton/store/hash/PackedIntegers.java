package io.baton.store.hash;

import io.baton.store.EntryBatch;
import io.baton.store.OpenValue;
import io.baton.store.Packed;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Integers;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;
import io.baton.store.memory.NativeBytes;
import java.util.random.RandomGenerator;

/**
 * A small set of numbers in its key's block, sorted, each as wide as the widest. The first two
 * bytes hold that width above {@link Packed#MAX_COUNT}. A handle is an index plus one.
 */
final class PackedIntegers implements ElementForm {
  private static final int HEADER_BYTES = Short.BYTES;

  private final OpenValue<?> value;

  /** The value is absent or has this form. */
  PackedIntegers(OpenValue<?> value) {
    this.value = value;
  }

  /** Whether the block has room for one more, whatever the thresholds say. */
  boolean fits(long number) {
    int width = Math.max(width(), Integers.width(number));
    return HEADER_BYTES + (size() + 1) * width <= OpenValue.MAX_PACKED_BYTES;
  }

  /** Adds a number that {@link #fits} and is absent. */
  void add(long number) {
    int index = -1 - search(number);
    int width = Integers.width(number);
    if (width <= width()) {
      value.reshape(offsetOf(index), 0, width());
    } else {
      widen(width, index);
    }
    set(index, number);
  }

  void remove(long handle) {
    value.reshape(offsetOf((int) handle - 1), width(), 0);
  }

  @Override
  public long size() {
    return value.exists() ? (value.length() - HEADER_BYTES) / width() : 0;
  }

  @Override
  public long find(ArrayBytes name) {
    long number = Integers.parse(name);
    boolean isNumber = number != Integers.NONE || Integers.isInteger(name);
    return isNumber ? Math.max(search(number) + 1, NONE) : NONE;
  }

  @Override
  public long draw(RandomGenerator random) {
    return 1 + random.nextLong(size());
  }

  @Override
  public long collect(long position, int wanted, EntryBatch batch) {
    batch.clear();
    for (long handle = 1, last = size(); handle <= last; handle++) {
      batch.add(handle);
    }
    return 0;
  }

  @Override
  public ArrayBytes name(long handle, Item buffer) {
    return buffer.set(get((int) handle - 1));
  }

  @Override
  public Bytes value(long handle, Item buffer, NativeBytes window) {
    return Slice.EMPTY;
  }

  /** Rewrites every number, and leaves a gap at an index. */
  private void widen(int width, int gap) {
    long[] numbers = new long[(int) size()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = get(i);
    }
    value.reshape(0, value.length(), HEADER_BYTES + (numbers.length + 1) * width);
    Memory.putShort(value.address(), Packed.MAX_COUNT + width);
    for (int i = 0; i < numbers.length; i++) {
      set(i < gap ? i : i + 1, numbers[i]);
    }
  }

  /** As {@link java.util.Arrays#binarySearch(long[], long)} answers. */
  private int search(long number) {
    int low = 0;
    int high = (int) size() - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      long found = get(middle);
      if (found == number) {
        return middle;
      } else if (found < number) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -1 - low;
  }

  private int width() {
    return value.exists() ? Memory.getUnsignedShort(value.address()) - Packed.MAX_COUNT : 0;
  }

  private int offsetOf(int index) {
    return HEADER_BYTES + index * width();
  }

  private long get(int index) {
    return Memory.getSigned(value.address() + offsetOf(index), width());
  }

  private void set(int index, long number) {
    long address = value.address() + offsetOf(index);
    for (int i = 0, width = width(); i < width; i++) {
      Memory.putByte(address + i, (byte) (number >> (Byte.SIZE * i)));
    }
  }
}
