package io.baton.store.tree;

import io.baton.store.Store;
import io.baton.store.memory.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A part of a {@link CountedTree}. Ranks count from the node's own first item. Only a node that no
 * view sees may be changed.
 */
@Internal
public abstract sealed class TreeNode permits TreeBranch, TreeLeaf {
  private final long birth;

  TreeNode(Store store) {
    birth = store.epoch();
  }

  final long birth() {
    return birth;
  }

  /** This node, or if a view sees it, a copy that the caller must put in its place. */
  final TreeNode writable(Store store) {
    return store.allPins().sees(birth) ? fork(store) : this;
  }

  /** The number of items. */
  abstract long count();

  /** The off-heap memory of the items. */
  abstract long bytes();

  abstract TreeLeaf firstLeaf();

  /** Retires this node, and returns one that shares its children or long items. */
  abstract TreeNode fork(Store store);

  /** An equal node that shares nothing with this one. */
  abstract TreeNode copy(Store store);

  /** Makes the nodes on the way to an item writable. */
  abstract void unshare(Store store, long rank);

  /**
   * Adds an item, or with {@code replace} puts it in the place of the one at this rank.
   *
   * @param atEnd whether the item is the first or last of the whole tree
   * @return a new node to follow this one, if it had to split
   */
  abstract @Nullable TreeNode put(
      Store store, long rank, TreeLeaf.NewItem item, boolean replace, boolean atEnd);

  /** Removes some of the items, but not all. The ways to the first and last must be writable. */
  abstract void remove(CountedTree tree, long from, long to);

  /** Whether this node is so small that it should join a neighbour. */
  abstract boolean isSparse();

  /** Returns a node that replaces this one and the next, or null if they should stay apart. */
  abstract @Nullable TreeNode tryMerge(Store store, TreeNode next);
}
