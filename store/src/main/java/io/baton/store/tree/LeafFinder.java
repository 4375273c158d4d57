package io.baton.store.tree;

import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import java.util.Objects;
import java.util.function.LongPredicate;

/** Descends a {@link CountedTree} to a leaf, and remembers it until the tree changes. */
@Internal
public final class LeafFinder {
  private long leaf;
  private long start;
  private long end;
  private long items;

  /** The number of items under a node. */
  static long count(long pointer) {
    return TreeBranch.isBranch(pointer)
        ? TreeBranch.startOf(pointer, TreeBranch.width(pointer))
        : TreeLeaf.count(pointer);
  }

  /** The rank of the leaf's first item. */
  public long start() {
    return start;
  }

  public int count() {
    return (int) (end - start);
  }

  /** The address of the leaf's first item. */
  public long items() {
    return items;
  }

  /** The size that each of the leaf's items has, or else 0. */
  int itemBytes() {
    return TreeLeaf.itemBytes(leaf);
  }

  public boolean covers(long rank) {
    return start <= rank && rank < end;
  }

  /** Must follow any change to the tree. */
  public void forget() {
    start = 0;
    end = 0;
  }

  public void findRank(CountedTree tree, long rank) {
    long node = tree.top();
    Objects.checkIndex(rank, node == Memory.NULL ? 0 : count(node));
    long first = 0;
    while (TreeBranch.isBranch(node)) {
      int index = TreeBranch.indexOf(node, rank - first);
      first += TreeBranch.startOf(node, index);
      node = TreeBranch.child(node, index);
    }
    enter(node, first);
  }

  /**
   * Finds the last leaf whose first item passes a test that no later one passes, or else the first
   * leaf. Branches store no separator keys, so the search reads each child's first item instead.
   *
   * @param isBefore gets the address of an item
   * @return false if the tree is empty
   */
  public boolean search(CountedTree tree, LongPredicate isBefore) {
    long node = tree.top();
    if (node == Memory.NULL) {
      return false;
    }
    long first = 0;
    while (TreeBranch.isBranch(node)) {
      int low = 0;
      for (int high = TreeBranch.width(node) - 1; low < high; ) {
        int middle = (low + high + 1) >>> 1;
        if (isBefore.test(firstItem(TreeBranch.child(node, middle)))) {
          low = middle;
        } else {
          high = middle - 1;
        }
      }
      first += TreeBranch.startOf(node, low);
      node = TreeBranch.child(node, low);
    }
    enter(node, first);
    return true;
  }

  private static long firstItem(long pointer) {
    long node = pointer;
    while (TreeBranch.isBranch(node)) {
      node = TreeBranch.child(node, 0);
    }
    return TreeLeaf.start(node);
  }

  private void enter(long found, long first) {
    leaf = found;
    start = first;
    end = first + TreeLeaf.count(found);
    items = TreeLeaf.start(found);
  }
}
