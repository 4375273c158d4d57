package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Movable;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
  private long emptiedBefore;

  /** The waste that the last pass could not free. It does not count towards starting another. */
  private long stubbornBytes;

  // Where the pass is among the keys.
  private int keyspace;
  private int slot;
  private long position;

  /** The large values of the keys that were visited last, each a key's hash under its root. */
  private final LongStack waiting = new LongStack();

  private int waitingSlot;

  // Where the pass is in the last of those.
  private int part;
  private long positionInPart;

  private final EntryBatch batch = new EntryBatch();

  /** What all passes have moved or left in place. A key counts by its own block. */
  public record Totals(long movedBlocks, long keptBlocks, long movedKeys, long keptKeys) {}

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
      emptiedBefore = store.allocator().emptiedBytes();
      keyspace = 0;
    }
  }

  public Totals totals() {
    return new Totals(
        store.allocator().movedBlocks(),
        store.allocator().keptBlocks(),
        store.movedKeys(),
        store.keptKeys());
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

      } else if (!store.allocator().stopEmptyingOne()) {
        finish();
      }
    }
    return passing && store.isAtRest();
  }

  private void stepIn(Slots slots, Budget budget) {
    if (!waiting.isEmpty()) {
      stepInLargeValue(slots.table(waitingSlot), budget);
    } else if (slot == slots.count()) {
      slot = 0;
      keyspace++;
    } else {
      KeyTable table = slots.table(slot);
      position = table == null ? 0 : stepInKeys(table, budget);
      if (position == 0) {
        slot = slots.nextOccupied(slot + 1);
      }
    }
  }

  private long stepInKeys(KeyTable table, Budget budget) {
    long next = table.compact(position, budget);
    table.collect(position, EntryBatch.GOOD_SIZE, batch);
    for (int i = 0; i < batch.size(); i++) {
      long entry = batch.get(i);
      if (EntryBlock.isLarge(entry)) {
        waiting.push(table.hashOf(entry));
        waiting.push(EntryBlock.root(entry));
      }
    }
    waitingSlot = slot;
    return next;
  }

  /** Another value may have taken the root's place between steps, so a part takes any position. */
  private void stepInLargeValue(@Nullable KeyTable table, Budget budget) {
    List<Movable> parts = table == null ? List.of() : partsOfLastWaiting(table);
    long next = part < parts.size() ? parts.get(part).compact(positionInPart, budget) : 0;
    if (budget.isInterrupted()) {
      return;
    }
    positionInPart = next;
    if (next == 0 && ++part >= parts.size()) {
      part = 0;
      waiting.pop();
      waiting.pop();
    }
  }

  /** None if its key no longer holds it. */
  private List<Movable> partsOfLastWaiting(KeyTable table) {
    long root = waiting.get(waiting.size() - 1);
    table.collect(waiting.get(waiting.size() - 2), 1, batch);
    for (int i = 0; i < batch.size(); i++) {
      if (EntryBlock.isLarge(batch.get(i)) && EntryBlock.root(batch.get(i)) == root) {
        return store.largeValues().at(root).parts();
      }
    }
    return List.of();
  }

  /** A pass is judged by what it won, since writes may have made new waste meanwhile. */
  private void finish() {
    passing = false;
    long won = store.allocator().emptiedBytes() - emptiedBefore;
    stubbornBytes = won < wasteBefore / 4 ? wasteBefore - won : 0;
  }
}
