package io.baton.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link CountedTree} by rank. It remembers its leaf and where the items in it start, so a
 * walk in either direction takes constant time for each item. It is reusable, and must be opened
 * again after the tree has changed.
 */
final class TreeCursor {
  private final Item copy = new Item();
  private @Nullable TreeNode root;
  private @Nullable TreeLeaf leaf;
  private long leafStart;
  private long[] addresses = new long[16];
  private int knownAddresses;

  TreeCursor open(CountedTree tree) {
    root = tree.root();
    leaf = null;
    return this;
  }

  /**
   * The item is valid until the next call. It is {@link ArrayBytes} unless it is longer than {@link
   * TreeLeaf#MAX_INLINE_BYTES}.
   */
  Bytes get(long rank) {
    TreeLeaf current = leaf;
    if (current == null || rank < leafStart || rank >= leafStart + current.count()) {
      current = descendTo(rank);
    }
    return itemAt(current, (int) (rank - leafStart));
  }

  /**
   * Counts the items that pass a test, which all of them up to some rank must pass and none after.
   * Branches hold no keys, which would have to outlive their items: first items stand in for them.
   */
  long search(Predicate<Bytes> isBefore) {
    if (root == null) {
      return 0;
    }
    Predicate<TreeLeaf> startsBefore = first -> isBefore.test(first.item(0, first.start(), copy));
    TreeNode node = root;
    long start = 0;
    while (node instanceof TreeBranch branch) {
      int index = branch.lastPassing(startsBefore);
      start += branch.startOf(index);
      node = branch.child(index);
    }
    TreeLeaf found = enter((TreeLeaf) node, start);
    int low = 0;
    int high = (int) found.count();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (isBefore.test(itemAt(found, middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return start + low;
  }

  private TreeLeaf descendTo(long rank) {
    Objects.checkIndex(rank, root == null ? 0 : root.count());
    TreeNode node = requireNonNull(root);
    long start = 0;
    while (node instanceof TreeBranch branch) {
      int index = branch.indexOf(rank - start);
      start += branch.startOf(index);
      node = branch.child(index);
    }
    return enter((TreeLeaf) node, start);
  }

  private TreeLeaf enter(TreeLeaf next, long start) {
    leaf = next;
    leafStart = start;
    addresses[0] = next.start();
    knownAddresses = 1;
    return next;
  }

  private Bytes itemAt(TreeLeaf current, int index) {
    if (index >= addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * index);
    }
    for (; knownAddresses <= index; knownAddresses++) {
      long previous = addresses[knownAddresses - 1];
      addresses[knownAddresses] = previous + Packed.sizeAt(previous);
    }
    return current.item(index, addresses[index], copy);
  }
}
