package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Movable;
import java.util.List;

/**
 * Empties sparse slabs, so that they can go back to the system. A block has no pointer to its
 * owner, so a pass visits every key and every large value, and moves the blocks that it finds in
 * such slabs.
 */
public final class Defragmenter {
  /** The work of one step, which takes about 0.2 ms. */
  private static final int STEP_UNITS = 2048;

  private final Store store;
  private boolean passing;
  private long wasteBefore;

  /** The waste that the last pass could not free. It does not count towards starting another. */
  private long stubbornBytes;

  // Where the pass is: in a slot of a keyspace, and after those in a part of a large value.
  private int keyspace;
  private int slot;
  private int handle;
  private int part;
  private long position;

  public Defragmenter(Store store) {
    this.store = store;
  }

  /** Begins a pass if it could return this much memory, unless one is under way. */
  public void startAbove(long bytes) {
    long waste = store.allocator().reclaimableBytes();
    stubbornBytes = Math.min(stubbornBytes, waste);
    if (!passing && waste - stubbornBytes > bytes) {
      passing = true;
      wasteBefore = waste;
      keyspace = 0;
      handle = 0;
    }
  }

  public boolean isPassing() {
    return passing;
  }

  /**
   * Takes one bounded step of the pass. No value may be open, and no {@link Entry} in use.
   *
   * @return false if the pass is over, or must wait because of a view or of garbage
   */
  public boolean step(List<Keyspace> keyspaces) {
    store.checkOpen();
    Budget budget = new Budget(store.isAtRest() ? STEP_UNITS : 0);
    for (; passing && budget.remains(); budget.spend(1)) {
      if (keyspace < keyspaces.size()) {
        stepIn(keyspaces.get(keyspace).slots(), budget);
      } else if (handle < store.largeValues().handles()) {
        stepInLargeValue(budget);
      } else if (!store.allocator().stopEmptyingOne()) {
        finish();
      }
    }
    return passing && store.isAtRest();
  }

  private void stepIn(Slots slots, Budget budget) {
    KeyTable table = slots.table(slot);
    position = table == null ? 0 : table.compact(position, budget);
    if (position == 0) {
      slot = slots.nextOccupied(slot + 1);
      if (slot == slots.count()) {
        slot = 0;
        keyspace++;
      }
    }
  }

  /** The handle may have passed to another value between steps, so a part takes any position. */
  private void stepInLargeValue(Budget budget) {
    LargeValue value = store.largeValues().at(handle);
    List<Movable> parts = value == null ? List.of() : value.parts();
    position = part < parts.size() ? parts.get(part).compact(position, budget) : 0;
    if (position == 0 && ++part >= parts.size()) {
      part = 0;
      handle++;
    }
  }

  private void finish() {
    passing = false;
    long waste = store.allocator().reclaimableBytes();
    stubbornBytes = waste > wasteBefore * 3 / 4 ? waste : 0;
  }
}
