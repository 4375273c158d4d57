package io.baton.store.tree;

import io.baton.store.Store;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.LongStack;

/** A detached part of a {@link CountedTree}, freed a leaf at a time. */
final class DroppedTree implements Garbage {
  private final Store store;
  private final long origin;
  private final LongStack unfreed = new LongStack();

  /** No part of the node was born before the origin. */
  DroppedTree(Store store, long pointer, long origin) {
    this.store = store;
    this.origin = origin;
    unfreed.push(pointer);
  }

  @Override
  public long birth() {
    return origin;
  }

  @Override
  public boolean free(Budget budget) {
    while (!unfreed.isEmpty() && budget.remains()) {
      switch (TreeNode.at(store, unfreed.pop())) {
        case TreeLeaf leaf -> leaf.free(budget);
        case TreeBranch branch -> {
          for (int i = 0; i < TreeBranch.width(branch.pointer()); i++) {
            unfreed.push(TreeBranch.child(branch.pointer(), i));
          }
          branch.freeBlock();
          budget.spend(2);
        }
      }
    }
    return unfreed.isEmpty();
  }
}
