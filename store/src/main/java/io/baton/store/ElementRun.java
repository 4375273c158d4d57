package io.baton.store;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Internal;
import java.util.Arrays;

/**
 * A few elements on their way from a snapshot or a move into one collection. What can be done once
 * for all of them is: finding the collection, waiting for memory, and descending its tree.
 */
@Internal
public final class ElementRun {
  private static final int CAPACITY = 32;

  final EntryBatch addresses = new EntryBatch();

  /** As keys, since those remember their hashes. */
  private final Key[] names = new Key[CAPACITY];

  private final Slice[] shortValues = new Slice[CAPACITY];
  private final Bytes[] values = new Bytes[CAPACITY];
  private final long[] numbers = new long[CAPACITY];
  private int size;
  private long expected;

  public ElementRun() {
    Arrays.setAll(names, _ -> new Key());
    Arrays.setAll(shortValues, _ -> new Slice());
  }

  /** How many elements the collection will have in the end, or 0 if that is not known. */
  public long expected() {
    return expected;
  }

  public void setExpected(long elements) {
    expected = elements;
  }

  public int size() {
    return size;
  }

  public boolean isFull() {
    return size == CAPACITY;
  }

  public void clear() {
    size = 0;
  }

  /** A view for the next element's value to use. */
  public Slice nextShortValue() {
    return shortValues[size];
  }

  /** The number is a field's deadline, or the bits of a member's score. */
  public void add(ArrayBytes name, Bytes value, long number) {
    names[size].set(name.array(), name.offset(), name.length(), 0);
    values[size] = value;
    numbers[size++] = number;
  }

  public Key name(int index) {
    return names[index];
  }

  public Bytes value(int index) {
    return values[index];
  }

  public long number(int index) {
    return numbers[index];
  }
}
