package io.baton.store.tree;

import static java.util.Objects.requireNonNull;

import io.baton.store.Packed;
import io.baton.store.PagedString;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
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
  private final LeafFinder leaf = new LeafFinder();

  /** Null while it reads a packed value. */
  private @Nullable CountedTree tree;

  private int packedCount;

  public TreeCursor open(CountedTree opened) {
    tree = opened;
    leaf.forget();
    return this;
  }

  /** Opens the items of a packed value, as if they were a tree's only leaf. */
  public void open(long address, int count) {
    tree = null;
    packedCount = count;
    walk.open(address, count);
  }

  /**
   * The item is valid until the next call. It is {@code ArrayBytes} unless it is in a tree and
   * longer than {@link TreeLeaf#MAX_INLINE_BYTES}.
   */
  public Bytes get(long rank) {
    if (tree == null) {
      return itemAt(walk.addressOf((int) Objects.checkIndex(rank, packedCount)));
    }
    if (!leaf.covers(rank)) {
      leaf.findRank(tree, rank);
      walkLeaf();
    }
    return itemAt(walk.addressOf((int) (rank - leaf.start())));
  }

  /**
   * Goes to the last item of a tree, and returns its offset in its leaf.
   *
   * @param knownOffset what that was before, if the tree has not changed since, and otherwise 0
   */
  public long seekLast(long knownOffset) {
    CountedTree opened = requireNonNull(tree);
    leaf.findRank(opened, opened.size() - 1);
    walkLeaf();
    if (knownOffset > 0) {
      walk.jumpTo(leaf.count() - 1, leaf.items() + knownOffset);
    }
    return walk.addressOf(leaf.count() - 1) - leaf.items();
  }

  /**
   * Binary search: counts the items that pass a test, which all up to some rank must pass and none
   * after.
   */
  public long search(Predicate<Bytes> isBefore) {
    long start = 0;
    if (tree != null) {
      if (!leaf.search(tree, item -> isBefore.test(itemAt(item)))) {
        return 0;
      }
      walkLeaf();
      start = leaf.start();
    }
    return start + walk.search(index -> isBefore.test(itemAt(walk.addressOf(index))));
  }

  private void walkLeaf() {
    walk.open(leaf.items(), leaf.count(), leaf.itemBytes());
  }

  private Bytes itemAt(long address) {
    PagedString outOfLine = tree == null ? null : TreeLeaf.longItemAt(tree.store(), address);
    return outOfLine != null ? outOfLine : Packed.readAt(address, copy);
  }
}
