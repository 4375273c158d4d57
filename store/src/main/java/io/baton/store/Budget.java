package io.baton.store;

/** The work that a step may still do. One unit is about the cost of freeing a block. */
final class Budget {
  private int units;

  Budget(int units) {
    this.units = units;
  }

  boolean remains() {
    return units > 0;
  }

  void spend(int spent) {
    units -= spent;
  }
}
