package io.baton.store;

import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.Movable;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A value that is too large for its key's block. The key holds the address of its <i>root</i>, a
 * block with a header and then the fields of its type. An object of this class is only a window on
 * a root: any number may be opened, and none is kept.
 *
 * <p>Its memory is tested against every view of the store, since RENAME can change its slot. A root
 * that a view sees never changes: a writer forks it, and the fork shares what it has not changed.
 * As garbage, a root stands for the whole value.
 */
@Internal
public abstract class LargeValue implements Garbage {
  /** Where the type's own fields begin. They are zero in a new root. */
  protected static final int FIELDS = 16;

  // The header: the value's birth above its type's tag, and the birth of this root.
  private static final int ROOT_BIRTH = 8;

  /** A type's root: its size, header included, and how to open one. */
  public record Kind<L extends LargeValue>(ValueType type, int rootBytes, Opener<L> opener) {
    /** Makes an empty value. */
    public L create(Store store) {
      long root = store.allocator().allocate(rootBytes);
      Memory.zero(root, rootBytes);
      Memory.putLong(root, store.epoch() << Byte.SIZE | type.tag());
      Memory.putLong(root + ROOT_BIRTH, store.epoch());
      store.largeValues().register(this);
      return opener.open(store, root);
    }
  }

  public interface Opener<L extends LargeValue> {
    L open(Store store, long root);
  }

  public final Store store;
  private final long root;

  protected LargeValue(Store store, long root) {
    this.store = store;
    this.root = root;
  }

  static int tagOf(long root) {
    return Memory.getByte(root);
  }

  /** The address of the root. */
  public final long root() {
    return root;
  }

  /** The epoch in which the first root of this value was born. */
  @Override
  public final long birth() {
    return Memory.getLong(root) >>> Byte.SIZE;
  }

  protected final long rootBirth() {
    return Memory.getLong(root + ROOT_BIRTH);
  }

  /** Whether no view sees this root, so that it may change in place. */
  final boolean isPrivate() {
    return !store.allPins().sees(rootBirth());
  }

  final ValueType type() {
    return kind().type();
  }

  /** The memory of the whole value. */
  public final long bytes() {
    return SizeClasses.round(kind().rootBytes()) + contentBytes();
  }

  /** Replaces this root, which stays as it is for the views, with one that may be written. */
  protected LargeValue fork() {
    Kind<?> kind = kind();
    long fork = store.allocator().allocate(kind.rootBytes());
    Memory.copy(root, fork, kind.rootBytes());
    Memory.putLong(fork + ROOT_BIRTH, store.epoch());
    store.allPins().retire(root, kind.rootBytes(), rootBirth());
    return kind.opener().open(store, fork);
  }

  /** Returns where the root is now, for its owner to note. Only while no view is open. */
  public final long relocateRoot() {
    return store.allocator().relocate(root, kind().rootBytes());
  }

  @Override
  public final boolean free(Budget budget) {
    boolean done = freeContent(budget);
    if (done) {
      store.allocator().free(root, kind().rootBytes());
      budget.spend(1);
    }
    return done;
  }

  /** Frees a value that no view has seen. */
  public final void freeNow() {
    assert !store.allPins().sees(birth()) : "a large value is freed under a view";
    free(new Budget(Integer.MAX_VALUE));
  }

  /** Begins to free a value that no view sees, and queues what the budget does not cover. */
  public final void freeInSteps(Budget budget) {
    if (!free(budget)) {
      store.discard(this);
    }
  }

  /** Fills a new value, and frees it if that fails. */
  protected static <L extends LargeValue> L filled(L value, Consumer<L> fill) {
    try {
      fill.accept(value);
    } catch (StoreFullException e) {
      value.freeNow();
      throw e;
    }
    return value;
  }

  protected boolean hasFieldDeadlines() {
    return false;
  }

  /** No field expires before this. */
  protected long earliestFieldDeadline() {
    return Long.MAX_VALUE;
  }

  protected abstract Kind<?> kind();

  /** The memory of all but the root. */
  protected abstract long contentBytes();

  /** Frees as much of all but the root as the budget allows, and returns whether that was all. */
  protected abstract boolean freeContent(Budget budget);

  /** All its blocks but the root. */
  protected abstract List<Movable> parts();

  /** The name that OBJECT ENCODING reports. */
  protected abstract String encoding();

  protected abstract long elementCount();

  /** An equal value that shares nothing with this one. */
  protected abstract LargeValue copy();
}
