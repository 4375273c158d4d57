package io.baton.store.tree;

import static io.baton.store.memory.Memory.NULL;

import io.baton.store.LargeValue;
import io.baton.store.PackedItems;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.StoreFullException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of byte strings in a counted B+ tree. An item is reached by its rank in logarithmic
 * time, and read through a {@link TreeCursor}.
 *
 * <p>The tree keeps no order of its own. An owner that wants one asks {@link TreeCursor#search}
 * where an item belongs. Its state is {@link #BYTES} of a {@link LargeValue}'s root, where zeros
 * are an empty tree. A method that runs out of memory leaves the items as they were.
 */
@Internal
public final class CountedTree {
  public static final int BYTES = Long.BYTES;
  // A run within both fits in a leaf.
  public static final int MAX_RUN_ITEMS = 32;
  public static final int MAX_RUN_ITEM_BYTES = 240;

  private final LargeValue owner;
  private final Store store;

  /** Where the top node's pointer is. */
  private final long state;

  private @Nullable DroppedTree unfreed;

  public CountedTree(LargeValue owner, int offsetInRoot) {
    this.owner = owner;
    store = owner.store;
    state = owner.root() + offsetInRoot;
  }

  /** Fills this empty tree with copies of another's items. */
  public void copyFrom(CountedTree source) {
    if (source.top() != NULL) {
      setTop(source.topNode().copy());
    }
  }

  public long size() {
    return top() == NULL ? 0 : LeafFinder.count(top());
  }

  /** The memory of the nodes and items. */
  public long bytes() {
    return top() == NULL ? 0 : topNode().bytes();
  }

  /** Adds an item before the one at this rank, or at the end if the rank is the size. */
  public void insert(long rank, Bytes item) {
    put(
        Objects.checkIndex(rank, size() + 1),
        TreeLeaf.NewItem.of(store, item),
        /* replace= */ false);
  }

  /** Adds a run of short items at the end, in one descent. */
  public void append(PackedItems run) {
    put(size(), TreeLeaf.NewItem.of(run), /* replace= */ false);
  }

  public void set(long rank, Bytes item) {
    put(Objects.checkIndex(rank, size()), TreeLeaf.NewItem.of(store, item), /* replace= */ true);
  }

  /** Removes the ranks {@code [from, to)}, in time that does not depend on how many they are. */
  public void remove(long from, long to) {
    long size = size();
    Objects.checkFromToIndex(from, to, size);
    if (from == to) {
      return;
    }
    if (to - from == size) {
      drop(topNode());
      Memory.putLong(state, NULL);
      return;
    }
    prepareRemoval(from, to);
    TreeNode top = topNode();
    top.remove(this, from, to);
    while (top instanceof TreeBranch branch && TreeBranch.width(branch.pointer()) == 1) {
      top = TreeNode.at(store, TreeBranch.child(branch.pointer(), 0));
      branch.retireBlock();
    }
    setTop(top);
  }

  /** Ensures that removing these items will need no memory, even after insertions elsewhere. */
  public void prepareRemoval(long from, long to) {
    if (from < to && store.allPins().sees(owner.birth())) {
      writableTop().unshare(from);
      writableTop().unshare(to - 1);
    }
  }

  /** Frees as much of the tree as the budget allows, and returns whether that was all. */
  public boolean free(Budget budget) {
    if (top() != NULL) {
      unfreed = new DroppedTree(store, top(), owner.birth());
      Memory.putLong(state, NULL);
    }
    return unfreed == null || unfreed.free(budget);
  }

  /** See {@code Movable}. A position is a rank. */
  public long compact(long position, Budget budget) {
    if (position < 0 || position >= size()) {
      return 0;
    }
    TreeNode top = topNode();
    long next = top.compact(position, budget);
    setTop(top);
    return next;
  }

  public Store store() {
    return store;
  }

  /** The top node's pointer, or NULL for an empty tree. */
  long top() {
    return Memory.getLong(state);
  }

  /** Disposes of a node that has been detached, with all its items. */
  void drop(TreeNode node) {
    switch (node) {
      case TreeLeaf leaf -> leaf.drop();
      case TreeBranch branch -> {
        DroppedTree dropped = new DroppedTree(store, branch.pointer(), owner.birth());
        store.allPins().retire(dropped, branch.bytes(), store.epoch());
      }
    }
  }

  private void put(long rank, TreeLeaf.NewItem item, boolean replace) {
    try {
      boolean atEnd = !replace && (rank == 0 || rank == size());
      TreeNode top =
          top() == NULL ? TreeLeaf.withRoom(store, item.encoded().length()) : writableTop();
      TreeNode sibling = top.put(rank, item, replace, atEnd);
      setTop(sibling == null ? top : TreeBranch.of(store, List.of(top, sibling)));
    } catch (StoreFullException e) {
      store.largeValues().drop(item.outOfLine());
      throw e;
    }
  }

  private TreeNode writableTop() {
    TreeNode top = topNode().writable();
    setTop(top);
    return top;
  }

  private TreeNode topNode() {
    return TreeNode.at(store, top());
  }

  private void setTop(TreeNode node) {
    Memory.putLong(state, node.pointer());
  }
}
