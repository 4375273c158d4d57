package io.baton.store.tree;

import io.baton.store.Packed;
import io.baton.store.PagedString;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link CountedTree} by rank. It remembers its place, so a walk in either direction takes
 * constant time for each item. It is reusable, and must be opened again after a write.
 */
@Internal
public final class TreeCursor {
  private final Item copy = new Item();
  private final PackedWalk walk = new PackedWalk(1);
  private @Nullable TreeNode root;
  private @Nullable TreeLeaf leaf;

  // The ranks that the walk covers.
  private long walkStart;
  private long walkEnd;

  public TreeCursor open(CountedTree tree) {
    root = tree.root();
    enter(null, 0, Memory.NULL, 0);
    return this;
  }

  /** Opens the items of a packed value, as if they were a tree's only leaf. */
  public void open(long address, int count) {
    root = null;
    enter(null, 0, address, count);
  }

  /**
   * The item is valid until the next call. It is {@code ArrayBytes} unless it is in a tree and
   * longer than {@link TreeLeaf#MAX_INLINE_BYTES}.
   */
  public Bytes get(long rank) {
    if (rank < walkStart || rank >= walkEnd) {
      descendTo(rank);
    }
    int index = (int) (rank - walkStart);
    return itemAt(leaf, index, walk.addressOf(index));
  }

  /**
   * Binary search: counts the items that pass a test, which all up to some rank must pass and none
   * after. Branches store no separator keys, so the search reads each child's first item instead.
   */
  public long search(Predicate<Bytes> isBefore) {
    Predicate<TreeLeaf> startsBefore = first -> isBefore.test(itemAt(first, 0, first.start()));
    TreeNode node = root;
    long start = 0;
    while (node instanceof TreeBranch branch) {
      int index = branch.lastPassing(startsBefore);
      start += branch.startOf(index);
      node = branch.child(index);
    }
    if (node instanceof TreeLeaf found) {
      enter(found, start, found.start(), (int) found.count());
    }
    return start + walk.search(index -> isBefore.test(get(walkStart + index)));
  }

  private void descendTo(long rank) {
    Objects.checkIndex(rank, root == null ? 0 : root.count());
    TreeNode node = root;
    long start = 0;
    while (node instanceof TreeBranch branch) {
      int index = branch.indexOf(rank - start);
      start += branch.startOf(index);
      node = branch.child(index);
    }
    if (node instanceof TreeLeaf found) {
      enter(found, start, found.start(), (int) found.count());
    }
  }

  private void enter(@Nullable TreeLeaf next, long start, long address, int count) {
    leaf = next;
    walkStart = start;
    walkEnd = start + count;
    walk.open(address, count);
  }

  private Bytes itemAt(@Nullable TreeLeaf holder, int index, long address) {
    PagedString outOfLine = holder == null ? null : holder.longItem(index);
    return outOfLine != null ? outOfLine : Packed.readAt(address, copy);
  }
}
