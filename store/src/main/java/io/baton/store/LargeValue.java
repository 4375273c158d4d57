package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Movable;
import java.util.List;

/**
 * The heap root of a value that is too large for its key's block. An entry refers to it by handle.
 *
 * <p>Its memory is tested against every view of the store, since RENAME can change its slot. A root
 * that a view sees never changes: a writer forks it, and the fork shares what it has not changed.
 * As garbage, a root stands for the whole value.
 */
@Internal
public abstract class LargeValue implements Garbage {
  public final Store store;
  private final int handle;
  private final long origin;
  private final long rootBirth;

  /** The origin is the epoch in which the first root of this value was born. */
  @SuppressWarnings("this-escape") // The registry only stores the reference.
  protected LargeValue(Store store, long origin) {
    this.store = store;
    this.origin = origin;
    rootBirth = store.epoch();
    handle = store.largeValues().register(this);
  }

  final int handle() {
    return handle;
  }

  @Override
  public final long birth() {
    return origin;
  }

  /** Whether no view sees this root, so that it may change in place. */
  final boolean isPrivate() {
    return !store.allPins().sees(rootBirth);
  }

  /** Frees a value that no view has seen. */
  public final void freeNow() {
    assert !store.allPins().sees(origin) : "a large value is freed under a view";
    free(new Budget(Integer.MAX_VALUE));
  }

  /** Lets go of a root that a fork has replaced, once no view needs it. */
  protected final void retireRoot(long rootBytes) {
    store.allPins().retire(new RetiredRoot(this), rootBytes, store.epoch());
  }

  protected boolean hasFieldDeadlines() {
    return false;
  }

  /** No field expires before this. */
  protected long earliestFieldDeadline() {
    return Long.MAX_VALUE;
  }

  protected abstract ValueType type();

  /** The off-heap memory of the whole value. */
  protected abstract long bytes();

  /** All its blocks, but for those of long items, which are large values themselves. */
  protected abstract List<Movable> parts();

  /** The name that OBJECT ENCODING reports. */
  protected abstract String encoding();

  /**
   * Replaces this root, which stays as it is for the views, with one that may be written. It passes
   * {@link #birth} on as the origin, and calls {@link #retireRoot} once nothing can fail.
   */
  protected abstract LargeValue fork();

  /** An equal value that shares nothing with this one. */
  protected abstract LargeValue copy();

  /** Frees the handle, and whatever else a fork does not share. */
  protected abstract void freeRoot();

  private record RetiredRoot(LargeValue root) implements Garbage {
    @Override
    public long birth() {
      return root.rootBirth;
    }

    @Override
    public boolean free(Budget budget) {
      root.freeRoot();
      budget.spend(1);
      return true;
    }
  }
}
