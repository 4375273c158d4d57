package io.baton.protocol.command;

import java.util.Arrays;

/** A reusable list of the argument positions at which a request has keys. */
public final class KeyPositions {
  private static final int INITIAL_CAPACITY = 8;
  private static final int RETAINED_CAPACITY = 1024;

  private int[] positions = new int[INITIAL_CAPACITY];
  private int count;

  public int count() {
    return count;
  }

  public int get(int index) {
    return positions[index];
  }

  public void clear() {
    count = 0;
    if (positions.length > RETAINED_CAPACITY) {
      positions = new int[INITIAL_CAPACITY];
    }
  }

  void add(int position) {
    if (count == positions.length) {
      positions = Arrays.copyOf(positions, 2 * count);
    }
    positions[count++] = position;
  }
}
