package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One view's entry in a {@link Pins}, with the retired memory that is kept for it. A released pin
 * is queued as garbage, and freeing it hands that memory to an older pin or to the allocator.
 */
final class Pin implements Garbage {
  private final Store store;
  private final Pins pins;
  private final View view;
  private final RetiredBlocks blocks;

  /** Detached tables and subtrees, which are few. */
  private @Nullable Deque<Garbage> others;

  private long chargedBytes;

  Pin(Store store, Pins pins, View view) {
    this.store = store;
    this.pins = pins;
    this.view = view;
    blocks = new RetiredBlocks(store.allocator());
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

  void hold(long address, int size, long birth) {
    blocks.push(address, size, birth);
  }

  void hold(Garbage garbage) {
    if (others == null) {
      others = new ArrayDeque<>();
    }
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
    RetiredBlocks.Receiver passOn =
        (address, size, birth) -> {
          if (older != null && birth <= older.epoch()) {
            older.hold(address, size, birth);
          } else if (size == RetiredBlocks.WHOLE_VALUE) {
            store.largeValues().at(address).freeInSteps(budget);
          } else if (size < 0) {
            store.sharedPages().disown(address, -size);
          } else {
            store.allocator().free(address, size);
          }
        };
    // Each block is a cache miss on top of the freeing.
    for (; !blocks.isEmpty() && budget.remains(); budget.spend(2)) {
      blocks.pop(passOn);
    }

    while (others != null && !others.isEmpty() && budget.remains()) {
      pins.passOn(others.remove(), epoch());
      budget.spend(1);
    }
    return isEmpty();
  }

  private boolean isEmpty() {
    return blocks.isEmpty() && (others == null || others.isEmpty());
  }
}
