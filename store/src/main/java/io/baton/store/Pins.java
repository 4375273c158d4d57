package io.baton.store;

import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.SizeClasses;
import io.baton.store.shared.SharedPages;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The open views of one table, or of all large values. This is epoch-based reclamation.
 *
 * <p>Opening a view ends the store's current epoch. A block's <i>birth</i> is the epoch in which it
 * was allocated, and it is <i>retired</i> when the live data stops using it. A view <i>sees</i> the
 * blocks that were born in or before its epoch and retired after it. Such a block must be copied
 * before a write, and cannot be freed.
 *
 * <p>A retired block is kept by the newest pin that sees it. When that pin is released, the block
 * passes to the next older pin if that sees it too, and is freed otherwise.
 */
@Internal
public final class Pins {
  /** An epoch before any birth. */
  private static final long NEVER = -1;

  private final Store store;

  /** Every slot has pins, and most never get one, so the list is made when it is needed. */
  private List<Pin> oldestFirst = List.of();

  private long newestEpoch = NEVER;

  Pins(Store store) {
    this.store = store;
  }

  /** Whether a view sees a block that is in use now and was born in this epoch. */
  public boolean sees(long birth) {
    return birth <= newestEpoch;
  }

  Pin add(View view) {
    Pin pin = new Pin(store, this, view);
    if (oldestFirst.isEmpty()) {
      oldestFirst = new ArrayList<>(1);
    }
    oldestFirst.add(countBefore(pin.epoch()), pin);
    newestEpoch = oldestFirst.getLast().epoch();
    return pin;
  }

  void remove(Pin pin) {
    Pin removed = oldestFirst.remove(countBefore(pin.epoch()));
    assert removed.equals(pin) : "a pin is released twice";
    newestEpoch = oldestFirst.isEmpty() ? NEVER : oldestFirst.getLast().epoch();
    oldestFirst = oldestFirst.isEmpty() ? List.of() : oldestFirst;
  }

  long retainedByViews() {
    long bytes = 0;
    for (Pin pin : oldestFirst) {
      bytes += pin.view().retainedBytes();
    }
    return bytes;
  }

  @Nullable Pin newestBefore(long epoch) {
    int count = countBefore(epoch);
    return count == 0 ? null : oldestFirst.get(count - 1);
  }

  /** Frees a block that is no longer in use, at once or when no view sees it. */
  public void retire(long address, int size, long birth) {
    if (sees(birth)) {
      charge(birth, store.epoch(), SizeClasses.round(size));
      oldestFirst.getLast().hold(address, size, birth);
    } else {
      store.allocator().free(address, size);
    }
  }

  /** The same for a long string's page, which others may hold too. */
  void retirePage(long page, int capacity, long birth) {
    if (sees(birth)) {
      charge(birth, store.epoch(), SharedPages.blockBytes(capacity));
      oldestFirst.getLast().hold(page, -capacity, birth);
    } else {
      store.sharedPages().disown(page, capacity);
    }
  }

  /** Keeps a whole value for the views from before {@code retiredAt}, and says if any sees it. */
  boolean keep(LargeValue value, long retiredAt) {
    Pin holder = holderOf(value, retiredAt);
    if (holder != null) {
      charge(value.birth(), retiredAt, value.bytes());
      holder.hold(value.root(), RetiredBlocks.WHOLE_VALUE, value.birth());
    }
    return holder != null;
  }

  /** Has garbage freed as soon as no view from before {@code retiredAt} sees it. */
  public void retire(Garbage garbage, long bytes, long retiredAt) {
    charge(garbage.birth(), retiredAt, bytes);
    passOn(garbage, retiredAt);
  }

  /** Like {@link #retire}, for garbage that the views have been charged for already. */
  void passOn(Garbage garbage, long retiredAt) {
    Pin holder = holderOf(garbage, retiredAt);
    if (holder != null) {
      holder.hold(garbage);
    } else {
      store.discard(garbage);
    }
  }

  private @Nullable Pin holderOf(Garbage garbage, long retiredAt) {
    Pin newest = newestBefore(retiredAt);
    return newest != null && garbage.birth() <= newest.epoch() ? newest : null;
  }

  private void charge(long birth, long retiredAt, long bytes) {
    for (int i = countBefore(retiredAt) - 1; i >= 0 && oldestFirst.get(i).epoch() >= birth; i--) {
      oldestFirst.get(i).charge(bytes);
    }
  }

  private int countBefore(long epoch) {
    int low = 0;
    int high = oldestFirst.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (oldestFirst.get(middle).epoch() < epoch) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
