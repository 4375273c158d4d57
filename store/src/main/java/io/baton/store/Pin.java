package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * One view's entry in a {@link Pins}, with the retired memory that is kept for it. A released pin
 * is queued as garbage, and freeing it hands that memory to an older pin or to the allocator.
 */
final class Pin implements Garbage {
  private final Store store;
  private final Pins pins;
  private final View view;
  private final Deque<RetiredEntries> entries = new ArrayDeque<>(0);
  private final Deque<Garbage> others = new ArrayDeque<>(0);
  private long chargedBytes;

  Pin(Store store, Pins pins, View view) {
    this.store = store;
    this.pins = pins;
    this.view = view;
  }

  long epoch() {
    return view.epoch();
  }

  View view() {
    return view;
  }

  void charge(long bytes) {
    chargedBytes += bytes;
    view.charge(bytes);
  }

  void reserveRoom(int count) {
    if (entries.isEmpty() || entries.getLast().room() < count) {
      entries.addLast(new RetiredEntries(store));
    }
  }

  void holdEntry(long entry) {
    entries.getLast().add(entry);
  }

  void hold(Garbage garbage) {
    others.add(garbage);
  }

  void release() {
    pins.remove(this);
    view.charge(-chargedBytes);
    if (!isEmpty()) {
      store.discard(this);
    }
  }

  @Override
  public long birth() {
    return 0;
  }

  @Override
  public boolean free(Budget budget) {
    Pin older = pins.newestBefore(epoch());
    long olderEpoch = older == null ? Pins.NEVER : older.epoch();
    while (!entries.isEmpty() && budget.remains()) {
      RetiredEntries list = entries.remove();
      if (list.keepBornBy(olderEpoch, budget) && older != null) {
        older.entries.addFirst(list);
      }
    }
    while (!others.isEmpty() && budget.remains()) {
      pins.passOn(others.remove(), epoch());
      budget.spend(1);
    }
    return isEmpty();
  }

  private boolean isEmpty() {
    return entries.isEmpty() && others.isEmpty();
  }
}
