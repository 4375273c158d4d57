package io.baton.store.tree;

import static java.util.Objects.requireNonNull;

import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.StoreFullException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of byte strings in a counted B+ tree: heap branches over off-heap leaves. An item is
 * reached by its rank in logarithmic time, and read through a {@link TreeCursor}.
 *
 * <p>The tree keeps no order of its own. An owner that wants one asks {@link TreeCursor#search}
 * where an item belongs. It belongs to a {@code LargeValue}, and like that is forked before a write
 * if a view sees it. A method that runs out of memory leaves the items as they were.
 */
@Internal
public final class CountedTree {
  private final Store store;
  private final long origin;
  private @Nullable TreeNode root;
  private @Nullable DroppedTree unfreed;

  public CountedTree(Store store) {
    this(store, store.epoch(), null);
  }

  private CountedTree(Store store, long origin, @Nullable TreeNode root) {
    this.store = store;
    this.origin = origin;
    this.root = root;
  }

  /** A tree to write instead of this one, which stays as it is for the views and is never freed. */
  public CountedTree fork() {
    return new CountedTree(store, origin, root);
  }

  /** An equal tree that shares nothing with this one. */
  public CountedTree copy() {
    return new CountedTree(store, store.epoch(), root == null ? null : root.copy(store));
  }

  public long size() {
    return root == null ? 0 : root.count();
  }

  /** The off-heap memory of the items. */
  public long bytes() {
    return root == null ? 0 : root.bytes();
  }

  /** Adds an item before the one at this rank, or at the end if the rank is the size. */
  public void insert(long rank, ArrayBytes item) {
    put(Objects.checkIndex(rank, size() + 1), item, /* replace= */ false);
  }

  public void set(long rank, ArrayBytes item) {
    put(Objects.checkIndex(rank, size()), item, /* replace= */ true);
  }

  /** Removes the ranks {@code [from, to)}, in time that does not depend on how many they are. */
  public void remove(long from, long to) {
    Objects.checkFromToIndex(from, to, size());
    if (root == null || from == to) {
      return;
    }
    if (to - from == size()) {
      drop(root);
      root = null;
      return;
    }
    prepareRemoval(from, to);
    root.remove(this, from, to);
    while (root instanceof TreeBranch branch && branch.width() == 1) {
      root = branch.child(0);
    }
  }

  /** Ensures that removing these items will need no memory, even after insertions elsewhere. */
  public void prepareRemoval(long from, long to) {
    if (from < to && store.allPins().sees(origin)) {
      writableRoot().unshare(store, from);
      writableRoot().unshare(store, to - 1);
    }
  }

  /** Frees as much of the tree as the budget allows, and returns whether that was all. */
  public boolean free(Budget budget) {
    if (root != null) {
      unfreed = new DroppedTree(store, root, origin);
      root = null;
    }
    return unfreed == null || unfreed.free(budget);
  }

  /** See {@code Movable}. A position is a rank. */
  public long compact(long position, Budget budget) {
    if (position < 0 || position >= size()) {
      return 0;
    }
    TreeNode node = requireNonNull(root);
    long start = 0;
    while (node instanceof TreeBranch branch) {
      int index = branch.indexOf(position - start);
      start += branch.startOf(index);
      node = branch.child(index);
    }
    ((TreeLeaf) node).relocate(store, budget);
    return start + node.count();
  }

  /** Null for an empty tree. */
  public @Nullable TreeNode root() {
    return root;
  }

  public Store store() {
    return store;
  }

  /** Disposes of a node that has been detached, with all its items. */
  void drop(TreeNode node) {
    switch (node) {
      case TreeLeaf leaf -> leaf.drop(store);
      case TreeBranch branch ->
          store
              .allPins()
              .retire(new DroppedTree(store, branch, origin), branch.bytes(), store.epoch());
    }
  }

  private void put(long rank, ArrayBytes bytes, boolean replace) {
    TreeLeaf.NewItem item = TreeLeaf.NewItem.of(store, bytes);
    try {
      boolean atEnd = !replace && (rank == 0 || rank == size());
      TreeNode top = root == null ? new TreeLeaf(store) : writableRoot();
      TreeNode sibling = top.put(store, rank, item, replace, atEnd);
      root = sibling == null ? top : new TreeBranch(store, List.of(top, sibling));
    } catch (StoreFullException e) {
      store.largeValues().drop(item.outOfLine());
      throw e;
    }
  }

  private TreeNode writableRoot() {
    root = requireNonNull(root).writable(store);
    return root;
  }
}
