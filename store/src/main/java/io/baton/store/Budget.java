package io.baton.store;

/** The work that a step may still do. One unit is about the cost of freeing a block. */
final class Budget {
  private static final int BYTES_PER_UNIT = 256;

  private int units;

  Budget(int units) {
    this.units = units;
  }

  boolean remains() {
    return units > 0;
  }

  void spendOnCopy(int bytes) {
    spend(1 + bytes / BYTES_PER_UNIT);
  }

  void spend(int spent) {
    units -= spent;
  }
}
