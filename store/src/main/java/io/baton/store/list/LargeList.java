package io.baton.store.list;

import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Movable;
import io.baton.store.tree.CountedTree;
import java.util.List;
import java.util.function.Consumer;

/** A list that has outgrown its key's block. */
final class LargeList extends LargeValue {
  private static final Kind<LargeList> KIND =
      new Kind<>(ValueType.LIST, FIELDS + CountedTree.BYTES, LargeList::new);

  private final CountedTree elements;

  private LargeList(Store store, long root) {
    super(store, root);
    elements = new CountedTree(this, FIELDS);
  }

  /** A new list, which is freed again if filling it fails. */
  static LargeList create(Store store, Consumer<CountedTree> fill) {
    return filled(KIND.create(store), list -> fill.accept(list.elements));
  }

  CountedTree elements() {
    return elements;
  }

  @Override
  protected Kind<?> kind() {
    return KIND;
  }

  @Override
  protected long contentBytes() {
    return elements.bytes();
  }

  @Override
  protected List<Movable> parts() {
    return List.of(elements::compact);
  }

  @Override
  protected long elementCount() {
    return elements.size();
  }

  @Override
  protected String encoding() {
    return "quicklist";
  }

  @Override
  protected LargeList copy() {
    return create(store, copy -> copy.copyFrom(elements));
  }

  @Override
  protected boolean freeContent(Budget budget) {
    return elements.free(budget);
  }
}
