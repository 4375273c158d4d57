package io.baton.store;

import io.baton.store.memory.Internal;
import org.jspecify.annotations.Nullable;

/** Opens the roots of large values, and disposes of values. */
@Internal
public final class LargeValues {
  /**
   * A value up to this size is freed at once. That is quick, and keeps repeated overwrites from
   * making garbage faster than it is reclaimed.
   */
  private static final long MAX_FREED_AT_ONCE = 1 << 20;

  private final Store store;

  /** By tag. The collections' packages lie above this one, so each type announces itself. */
  private final LargeValue.Kind<?>[] kinds = new LargeValue.Kind<?>[ValueType.values().length];

  LargeValues(Store store) {
    this.store = store;
  }

  void register(LargeValue.Kind<?> kind) {
    kinds[kind.type().tag()] = kind;
  }

  /** Returns null if the value is in the entry's own block. */
  @Nullable LargeValue of(long entry) {
    return EntryBlock.isLarge(entry) ? at(EntryBlock.root(entry)) : null;
  }

  LargeValue at(long root) {
    return kinds[LargeValue.tagOf(root)].opener().open(store, root);
  }

  /** Disposes of a value that its key no longer holds. */
  public void drop(@Nullable LargeValue value) {
    if (value == null) {
      return;
    }
    if (value.bytes() <= MAX_FREED_AT_ONCE && !store.allPins().sees(value.birth())) {
      value.freeNow();
    } else {
      dropLater(value);
    }
  }

  /** Like {@link #drop}, but leaves all the work to {@link Store#reclaim}. */
  public void dropLater(LargeValue value) {
    if (!store.allPins().keep(value, store.epoch())) {
      store.discard(value);
    }
  }
}
