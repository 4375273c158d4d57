package io.baton.store.tree;

import io.baton.store.Store;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import java.util.ArrayDeque;
import java.util.Deque;

/** A detached part of a {@link CountedTree}, freed a leaf at a time. */
final class DroppedTree implements Garbage {
  private final Store store;
  private final long origin;
  private final Deque<TreeNode> unfreed = new ArrayDeque<>(1);

  /** No part of the node was born before the origin. */
  DroppedTree(Store store, TreeNode node, long origin) {
    this.store = store;
    this.origin = origin;
    unfreed.push(node);
  }

  @Override
  public long birth() {
    return origin;
  }

  @Override
  public boolean free(Budget budget) {
    while (!unfreed.isEmpty() && budget.remains()) {
      switch (unfreed.pop()) {
        case TreeLeaf leaf -> leaf.free(store, budget);
        case TreeBranch branch -> {
          for (int i = 0; i < branch.width(); i++) {
            unfreed.push(branch.child(i));
          }
          budget.spend(1);
        }
      }
    }
    return unfreed.isEmpty();
  }
}
