package io.baton.store;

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
  ValueType type() {
    return ValueType.LIST;
  }

  @Override
  long bytes() {
    return elements.bytes();
  }

  @Override
  List<Movable> parts() {
    return List.of(elements::compact);
  }

  @Override
  String encoding() {
    return "quicklist";
  }

  @Override
  LargeList fork() {
    retireRoot(0);
    return new LargeList(store, birth(), elements.fork());
  }

  @Override
  LargeList copy() {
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
  void freeRoot() {
    store.largeValues().unregister(this);
  }
}
