package io.baton.store.tree;

import io.baton.store.Store;
import io.baton.store.memory.Internal;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An inner node of a {@link CountedTree}, which knows the rank at which each child starts. */
@Internal
public final class TreeBranch extends TreeNode {
  private static final int MAX_CHILDREN = 64;

  private TreeNode[] children;

  /**
   * The rank at which each child starts, and then the end. Ranks are relative to the first entry,
   * so a change near either end can adjust the shorter side.
   */
  private long[] starts;

  private long bytes;

  TreeBranch(Store store, List<TreeNode> children) {
    super(store);
    adopt(children);
  }

  private TreeBranch(Store store, TreeBranch original) {
    super(store);
    children = original.children.clone();
    starts = original.starts.clone();
    bytes = original.bytes;
  }

  int width() {
    return children.length;
  }

  public TreeNode child(int index) {
    return children[index];
  }

  public long startOf(int index) {
    return starts[index] - starts[0];
  }

  /** The child that holds a rank. The rank after the last item belongs to the last child. */
  public int indexOf(long rank) {
    if (rank < startOf(1)) {
      return 0;
    }
    int found = Arrays.binarySearch(starts, 0, children.length, starts[0] + rank);
    return found >= 0 ? found : -found - 2;
  }

  /** The last child whose first leaf passes a test that no later one passes, or else the first. */
  public int lastPassing(Predicate<TreeLeaf> test) {
    int low = 0;
    int high = children.length - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (test.test(children[middle].firstLeaf())) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  @Override
  long count() {
    return startOf(children.length);
  }

  @Override
  long bytes() {
    return bytes;
  }

  @Override
  TreeLeaf firstLeaf() {
    return children[0].firstLeaf();
  }

  @Override
  TreeBranch fork(Store store) {
    return new TreeBranch(store, this);
  }

  @Override
  TreeBranch copy(Store store) {
    List<TreeNode> copies = new ArrayList<>(children.length);
    try {
      for (TreeNode child : children) {
        copies.add(child.copy(store));
      }
    } catch (StoreFullException e) {
      copies.forEach(copy -> store.discard(new DroppedTree(store, copy, store.epoch())));
      throw e;
    }
    return new TreeBranch(store, copies);
  }

  @Override
  void unshare(Store store, long rank) {
    int index = indexOf(rank);
    writableChild(store, index).unshare(store, rank - startOf(index));
  }

  @Override
  @Nullable TreeNode put(
      Store store, long rank, TreeLeaf.NewItem item, boolean replace, boolean atEnd) {
    int index = indexOf(rank);
    TreeNode child = writableChild(store, index);
    long bytesBefore = child.bytes();
    TreeNode sibling = child.put(store, rank - startOf(index), item, replace, atEnd);
    if (sibling == null) {
      childGrew(index, replace ? 0 : 1, child.bytes() - bytesBefore);
      return null;
    }
    List<TreeNode> all = childList();
    all.add(index + 1, sibling);
    int kept = all.size() > MAX_CHILDREN ? all.size() / 2 : all.size();
    adopt(all.subList(0, kept));
    return kept == all.size() ? null : new TreeBranch(store, all.subList(kept, all.size()));
  }

  @Override
  void remove(CountedTree tree, long from, long to) {
    int first = indexOf(from);
    TreeNode child = children[first];
    if (to <= startOf(first + 1) && to - from < child.count()) {
      long bytesBefore = child.bytes();
      child.remove(tree, from - startOf(first), to - startOf(first));
      childGrew(first, from - to, child.bytes() - bytesBefore);
    } else {
      removeAcross(tree, first, from, to);
      mergeIfSparse(tree.store(), first + 1);
    }
    mergeIfSparse(tree.store(), first);
  }

  @Override
  boolean isSparse() {
    return children.length < MAX_CHILDREN / 4;
  }

  @Override
  @Nullable TreeBranch tryMerge(Store store, TreeNode next) {
    List<TreeNode> all = childList();
    all.addAll(((TreeBranch) next).childList());
    return all.size() < MAX_CHILDREN ? new TreeBranch(store, all) : null;
  }

  /** Children that lie wholly in the range are dropped without a look inside. */
  private void removeAcross(CountedTree tree, int first, long from, long to) {
    List<TreeNode> kept = childList();
    for (int index = indexOf(to - 1); index >= first; index--) {
      TreeNode child = children[index];
      long childFrom = Math.max(from - startOf(index), 0);
      long childTo = Math.min(to - startOf(index), child.count());
      if (childTo - childFrom == child.count()) {
        tree.drop(kept.remove(index));
      } else {
        child.remove(tree, childFrom, childTo);
      }
    }
    adopt(kept);
  }

  private void mergeIfSparse(Store store, int index) {
    if (index < children.length && children[index].isSparse() && !tryJoin(store, index - 1)) {
      tryJoin(store, index);
    }
  }

  private boolean tryJoin(Store store, int left) {
    if (left < 0 || left + 1 == children.length) {
      return false;
    }
    TreeNode merged = children[left].tryMerge(store, children[left + 1]);
    if (merged != null) {
      List<TreeNode> all = childList();
      all.set(left, merged);
      all.remove(left + 1);
      adopt(all);
    }
    return merged != null;
  }

  private TreeNode writableChild(Store store, int index) {
    TreeNode child = children[index].writable(store);
    if (child != children[index]) {
      children[index] = child;
    }
    return child;
  }

  private void childGrew(int index, long byItems, long byBytes) {
    if (index < children.length / 2) {
      for (int i = 0; i <= index; i++) {
        starts[i] -= byItems;
      }
    } else {
      for (int i = index + 1; i < starts.length; i++) {
        starts[i] += byItems;
      }
    }
    bytes += byBytes;
    assert starts[index + 1] - starts[index] == children[index].count() : "a child is miscounted";
  }

  private List<TreeNode> childList() {
    return new ArrayList<>(Arrays.asList(children));
  }

  private void adopt(List<TreeNode> nodes) {
    children = nodes.toArray(TreeNode[]::new);
    starts = new long[children.length + 1];
    bytes = 0;
    for (int i = 0; i < children.length; i++) {
      starts[i + 1] = starts[i] + children[i].count();
      bytes += children[i].bytes();
    }
  }
}
