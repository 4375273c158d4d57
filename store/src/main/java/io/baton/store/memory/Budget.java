package io.baton.store.memory;

/** The work that a step may still do. One unit is about the cost of freeing a block. */
@Internal
public final class Budget {
  private static final int BYTES_PER_UNIT = 256;

  private int units;
  private boolean interrupted;

  public Budget(int units) {
    this.units = units;
  }

  public boolean remains() {
    return units > 0;
  }

  public void spendOnCopy(int bytes) {
    spend(1 + bytes / BYTES_PER_UNIT);
  }

  public void spend(int spent) {
    units -= spent;
  }

  /** Says that a {@link Movable} stopped within a position, which must be taken again. */
  public void interrupt() {
    interrupted = true;
  }

  public boolean isInterrupted() {
    return interrupted;
  }
}
