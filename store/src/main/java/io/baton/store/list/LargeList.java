package io.baton.store.list;

import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Movable;
import io.baton.store.tree.CountedTree;
import java.util.List;

/** A list that has outgrown its key's block. */
final class LargeList extends LargeValue {
  private final CountedTree elements;

  LargeList(Store store) {
    this(store, store.epoch(), new CountedTree(store));
  }

  private LargeList(Store store, long origin, CountedTree elements) {
    super(store, origin);
    this.elements = elements;
  }

  CountedTree elements() {
    return elements;
  }

  @Override
  protected ValueType type() {
    return ValueType.LIST;
  }

  @Override
  protected long bytes() {
    return elements.bytes();
  }

  @Override
  protected List<Movable> parts() {
    return List.of(elements::compact);
  }

  @Override
  protected String encoding() {
    return "quicklist";
  }

  @Override
  protected LargeList fork() {
    retireRoot(0);
    return new LargeList(store, birth(), elements.fork());
  }

  @Override
  protected LargeList copy() {
    return new LargeList(store, store.epoch(), elements.copy());
  }

  @Override
  public boolean free(Budget budget) {
    boolean done = elements.free(budget);
    if (done) {
      freeRoot();
    }
    return done;
  }

  @Override
  protected void freeRoot() {
    store.largeValues().unregister(this);
  }
}
