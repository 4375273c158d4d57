package io.baton.store.tree;

import io.baton.store.Store;
import io.baton.store.memory.Budget;
import org.jspecify.annotations.Nullable;

/**
 * A window on a part of a {@link CountedTree}, opened for one operation. Ranks count from the
 * node's own first item. Only a node that no view sees may be changed, and a change may move it, so
 * its parent then takes its {@link #pointer} again.
 */
abstract sealed class TreeNode permits TreeBranch, TreeLeaf {
  final Store store;

  TreeNode(Store store) {
    this.store = store;
  }

  static TreeNode at(Store store, long pointer) {
    return TreeBranch.isBranch(pointer)
        ? new TreeBranch(store, pointer)
        : new TreeLeaf(store, pointer);
  }

  /** This node, or if a view sees it, a copy that the caller must put in its place. */
  final TreeNode writable() {
    return store.allPins().sees(birth()) ? fork() : this;
  }

  /** The address of a leaf, or that of a branch plus one. */
  abstract long pointer();

  abstract long birth();

  /** The number of items. */
  abstract long count();

  /** The memory of this node and all below it. */
  abstract long bytes();

  /** Retires this node, and returns one that shares its children or long items. */
  abstract TreeNode fork();

  /** An equal node that shares nothing with this one. */
  abstract TreeNode copy();

  /** Makes the nodes on the way to an item writable. */
  abstract void unshare(long rank);

  /**
   * Adds an item, or with {@code replace} puts it in the place of the one at this rank.
   *
   * @param atEnd whether the item is the first or last of the whole tree
   * @return a new node to follow this one, if it had to split
   */
  abstract @Nullable TreeNode put(long rank, TreeLeaf.NewItem item, boolean replace, boolean atEnd);

  /** Removes some of the items, but not all. The ways to the first and last must be writable. */
  abstract void remove(CountedTree tree, long from, long to);

  /** Whether this node is so small that it should join a neighbour. */
  abstract boolean isSparse();

  /** Returns a node that replaces this one and the next, or null if they should stay apart. */
  abstract @Nullable TreeNode tryMerge(TreeNode next);

  /**
   * Moves the way to an item out of sparse slabs, and returns the rank after that item's leaf. Only
   * while no view is open.
   */
  abstract long compact(long rank, Budget budget);
}
