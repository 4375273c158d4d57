package io.baton.store.tree;

import io.baton.store.Store;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An inner node of a {@link CountedTree}, which knows the rank at which each child starts. Its
 * block is just large enough, so a change of its children makes a new one.
 *
 * <pre>
 * 8 bytes      birth (56 bits), the number of children (8)
 * 8 bytes      the memory of all below it
 * 16 per child the rank at which it starts, and its pointer
 * 8 bytes      the rank at the end
 * </pre>
 *
 * <p>Ranks are relative to the first, so a change near either end can adjust the shorter side.
 */
final class TreeBranch extends TreeNode {
  private static final int MAX_CHILDREN = 64;
  private static final int MARK = 1;

  // Offsets from a pointer, which has the mark.
  private static final int HEADER = -MARK;
  private static final int BYTES_BELOW = HEADER + 8;
  private static final int CHILDREN = HEADER + 16;
  private static final int CHILD_BYTES = 16;

  private long pointer;

  TreeBranch(Store store, long pointer) {
    super(store);
    this.pointer = pointer;
  }

  static TreeBranch of(Store store, List<TreeNode> children) {
    TreeBranch branch = withWidth(store, children.size());
    for (int i = 0; i < children.size(); i++) {
      branch.append(i, children.get(i));
    }
    return branch;
  }

  static boolean isBranch(long pointer) {
    return (pointer & MARK) != 0;
  }

  static int width(long branch) {
    return Memory.getByte(branch + HEADER);
  }

  static long child(long branch, int index) {
    return Memory.getLong(placeOf(branch, index) + Long.BYTES);
  }

  /** The index may be the width, which gives the number of items. */
  static long startOf(long branch, int index) {
    return Memory.getLong(placeOf(branch, index)) - Memory.getLong(placeOf(branch, 0));
  }

  /** The child that holds a rank. The rank after the last item belongs to the last child. */
  static int indexOf(long branch, long rank) {
    long wanted = Memory.getLong(placeOf(branch, 0)) + rank;
    int low = 0;
    int high = wanted < Memory.getLong(placeOf(branch, 1)) ? 0 : width(branch) - 1;
    if (wanted >= Memory.getLong(placeOf(branch, high))) {
      return high;
    }
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (Memory.getLong(placeOf(branch, middle)) <= wanted) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  @Override
  long pointer() {
    return pointer;
  }

  @Override
  long birth() {
    return Memory.getLong(pointer + HEADER) >>> Byte.SIZE;
  }

  @Override
  long count() {
    return startOf(pointer, width());
  }

  @Override
  long bytes() {
    return blockBytes() + Memory.getLong(pointer + BYTES_BELOW);
  }

  @Override
  TreeBranch fork() {
    TreeBranch fork = withWidth(store, width());
    fork.append(0, this, 0, width());
    fork.grewBy(bytes() - blockBytes());
    retireBlock();
    return fork;
  }

  @Override
  TreeBranch copy() {
    List<TreeNode> copies = new ArrayList<>();
    try {
      for (int i = 0; i < width(); i++) {
        copies.add(child(i).copy());
      }
    } catch (StoreFullException e) {
      copies.forEach(copy -> store.discard(new DroppedTree(store, copy.pointer(), store.epoch())));
      throw e;
    }
    return of(store, copies);
  }

  @Override
  void unshare(long rank) {
    int index = indexOf(pointer, rank);
    TreeNode child = writableChild(index);
    child.unshare(rank - startOf(pointer, index));
  }

  @Override
  @Nullable TreeNode put(long rank, TreeLeaf.NewItem item, boolean replace, boolean atEnd) {
    int index = indexOf(pointer, rank);
    TreeNode child = writableChild(index);
    long bytesBefore = child.bytes();
    TreeNode sibling = child.put(rank - startOf(pointer, index), item, replace, atEnd);
    if (sibling == null) {
      childChanged(index, child, replace ? 0 : item.count(), bytesBefore);
      return null;
    }
    splice(index, index + 1, bytesBefore, List.of(child, sibling));
    return width() > MAX_CHILDREN ? split() : null;
  }

  @Override
  void remove(CountedTree tree, long from, long to) {
    int first = indexOf(pointer, from);
    long start = startOf(pointer, first);
    TreeNode child = child(first);
    if (to - start <= child.count() && to - from < child.count()) {
      long bytesBefore = child.bytes();
      child.remove(tree, from - start, to - start);
      childChanged(first, child, from - to, bytesBefore);
      if (!child.isSparse()) {
        return;
      }
    } else {
      removeAcross(tree, first, from, to);
      mergeIfSparse(first + 1);
    }
    mergeIfSparse(first);
  }

  @Override
  boolean isSparse() {
    return width() < MAX_CHILDREN / 4;
  }

  @Override
  @Nullable TreeBranch tryMerge(TreeNode node) {
    TreeBranch next = (TreeBranch) node;
    if (width() + next.width() >= MAX_CHILDREN) {
      return null;
    }
    TreeBranch merged = withWidth(store, width() + next.width());
    merged.append(0, this, 0, width());
    merged.append(width(), next, 0, next.width());
    merged.grewBy(bytes() - blockBytes() + next.bytes() - next.blockBytes());
    retireBlock();
    next.retireBlock();
    return merged;
  }

  @Override
  long compact(long rank, Budget budget) {
    pointer = store.allocator().relocate(pointer - MARK, blockBytes()) + MARK;
    int index = indexOf(pointer, rank);
    long start = startOf(pointer, index);
    TreeNode child = child(index);
    long next = start + child.compact(rank - start, budget);
    setChild(index, child.pointer());
    return next;
  }

  /** Disposes of this node alone, which a view may see. */
  void retireBlock() {
    store.allPins().retire(pointer - MARK, blockBytes(), birth());
  }

  /** Frees this node alone, which no view sees. */
  void freeBlock() {
    store.allocator().free(pointer - MARK, blockBytes());
  }

  /** A branch whose children are still to be appended. */
  private static TreeBranch withWidth(Store store, int width) {
    long pointer = store.allocator().allocateEssential(bytesFor(width)) + MARK;
    Memory.putLong(pointer + HEADER, store.epoch() << Byte.SIZE | width);
    Memory.putLong(pointer + BYTES_BELOW, 0);
    Memory.putLong(placeOf(pointer, 0), 0);
    return new TreeBranch(store, pointer);
  }

  private void append(int index, TreeNode child) {
    append(index, child.pointer(), child.count());
    grewBy(child.bytes());
  }

  /**
   * Appends another branch's children without reading them, and so leaves their memory uncounted.
   */
  private void append(int index, TreeBranch source, int from, int to) {
    for (int i = from; i < to; i++) {
      long count = startOf(source.pointer, i + 1) - startOf(source.pointer, i);
      append(index + i - from, child(source.pointer, i), count);
    }
  }

  private void append(int index, long child, long count) {
    setChild(index, child);
    Memory.putLong(placeOf(pointer, index + 1), Memory.getLong(placeOf(pointer, index)) + count);
  }

  /** Puts other nodes in the place of the children {@code [from, to)}, which had so much memory. */
  private void splice(int from, int to, long replacedBytes, List<TreeNode> nodes) {
    TreeBranch spliced = withWidth(store, width() - (to - from) + nodes.size());
    spliced.append(0, this, 0, from);
    for (int i = 0; i < nodes.size(); i++) {
      spliced.append(from + i, nodes.get(i));
    }
    spliced.append(from + nodes.size(), this, to, width());
    spliced.grewBy(bytes() - blockBytes() - replacedBytes);
    freeBlock();
    pointer = spliced.pointer;
  }

  /** Returns a new branch with the second half of the children. */
  private TreeBranch split() {
    int kept = width() / 2;
    TreeBranch rest = of(store, IntStream.range(kept, width()).mapToObj(this::child).toList());
    splice(kept, width(), rest.bytes() - rest.blockBytes(), List.of());
    return rest;
  }

  /** Children that lie wholly in the range are dropped without a look inside. */
  private void removeAcross(CountedTree tree, int first, long from, long to) {
    int end = indexOf(pointer, to - 1) + 1;
    List<TreeNode> kept = new ArrayList<>(2);
    long bytesBefore = 0;
    for (int index = first; index < end; index++) {
      TreeNode child = child(index);
      bytesBefore += child.bytes();
      long childFrom = Math.max(from - startOf(pointer, index), 0);
      long childTo = Math.min(to - startOf(pointer, index), child.count());
      if (childTo - childFrom == child.count()) {
        tree.drop(child);
      } else {
        child.remove(tree, childFrom, childTo);
        kept.add(child);
      }
    }
    splice(first, end, bytesBefore, kept);
  }

  private void mergeIfSparse(int index) {
    if (index < width() && child(index).isSparse() && !tryJoin(index - 1)) {
      tryJoin(index);
    }
  }

  private boolean tryJoin(int index) {
    if (index < 0 || index + 1 == width()) {
      return false;
    }
    TreeNode left = child(index);
    TreeNode right = child(index + 1);
    long bytesBefore = left.bytes() + right.bytes();
    TreeNode merged = left.tryMerge(right);
    if (merged != null) {
      splice(index, index + 2, bytesBefore, List.of(merged));
    }
    return merged != null;
  }

  /** A fork is as large as its original, so no count changes. */
  private TreeNode writableChild(int index) {
    TreeNode child = child(index).writable();
    setChild(index, child.pointer());
    return child;
  }

  private void childChanged(int index, TreeNode child, long byItems, long bytesBefore) {
    int width = width();
    if (index < width / 2) {
      for (int i = 0; i <= index; i++) {
        Memory.addLong(placeOf(pointer, i), -byItems);
      }
    } else {
      for (int i = index + 1; i <= width; i++) {
        Memory.addLong(placeOf(pointer, i), byItems);
      }
    }
    setChild(index, child.pointer());
    grewBy(child.bytes() - bytesBefore);
    assert startOf(pointer, index + 1) - startOf(pointer, index) == child.count()
        : "a child is miscounted";
  }

  private void grewBy(long bytes) {
    Memory.addLong(pointer + BYTES_BELOW, bytes);
  }

  private int width() {
    return width(pointer);
  }

  private TreeNode child(int index) {
    return at(store, child(pointer, index));
  }

  private void setChild(int index, long child) {
    Memory.putLong(placeOf(pointer, index) + Long.BYTES, child);
  }

  private int blockBytes() {
    return bytesFor(width());
  }

  private static int bytesFor(int width) {
    return SizeClasses.round(CHILDREN + MARK + width * CHILD_BYTES + Long.BYTES);
  }

  private static long placeOf(long branch, int index) {
    return branch + CHILDREN + (long) index * CHILD_BYTES;
  }
}
