package io.baton.store;

import io.baton.store.memory.Internal;
import io.baton.store.memory.LongStack;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The handles by which off-heap entries refer to roots on the heap. */
@Internal
public final class LargeValues {
  /**
   * A value up to this size is freed at once. That is quick, and keeps repeated overwrites from
   * making garbage faster than it is reclaimed.
   */
  private static final long MAX_FREED_AT_ONCE = 1 << 20;

  private final Store store;
  private final List<@Nullable LargeValue> roots = new ArrayList<>();
  private final LongStack unusedHandles = new LongStack();

  LargeValues(Store store) {
    this.store = store;
  }

  /** Returns null if the value is in the entry's own block. */
  @Nullable LargeValue of(long entry) {
    return EntryBlock.isLarge(entry) ? roots.get(EntryBlock.handle(entry)) : null;
  }

  /** Every handle is below this. */
  int handles() {
    return roots.size();
  }

  @Nullable LargeValue at(int handle) {
    return roots.get(handle);
  }

  int register(LargeValue root) {
    if (unusedHandles.isEmpty()) {
      roots.add(root);
      return roots.size() - 1;
    }
    int handle = (int) unusedHandles.pop();
    roots.set(handle, root);
    return handle;
  }

  public void unregister(LargeValue root) {
    assert root.equals(roots.get(root.handle())) : "a large value is freed twice";
    roots.set(root.handle(), null);
    unusedHandles.push(root.handle());
  }

  /** Disposes of a value that its key no longer holds. */
  public void drop(@Nullable LargeValue value) {
    if (value == null) {
      return;
    }
    if (value.bytes() <= MAX_FREED_AT_ONCE && !store.allPins().sees(value.birth())) {
      value.freeNow();
    } else {
      store.allPins().retire(value, value.bytes(), store.epoch());
    }
  }
}
