package io.baton.store.sortedset;

import io.baton.store.ElementBlock;
import io.baton.store.PackedItems;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Budget;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;
import io.baton.store.tree.CountedTree;
import io.baton.store.tree.LeafFinder;
import org.jspecify.annotations.Nullable;

/**
 * The order of a large sorted set: a {@link CountedTree} whose items are a score and the address of
 * an {@link ElementBlock}. The member is therefore stored once, and a search reads it only where
 * scores are equal.
 *
 * <p>With its length byte an item is two words, so a leaf is read as an array.
 */
final class ScoreIndex {
  private static final int ITEM_BYTES = 2 * Long.BYTES;
  private static final int ADDRESS_BYTES = Long.BYTES - 1;

  private final CountedTree tree;
  private final Slice view = new Slice();

  /** The leaf that was read last. */
  private final LeafFinder leaf = new LeafFinder();

  /** What {@link #touch} has read, so that the compiler keeps its loads. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  ScoreIndex(CountedTree tree) {
    this.tree = tree;
  }

  CountedTree tree() {
    return tree;
  }

  double scoreAt(long rank) {
    return scoreIn(itemAt(rank));
  }

  long elementAt(long rank) {
    return elementIn(itemAt(rank));
  }

  /** Only while no view is open. */
  void setElementAt(long rank, long element) {
    long item = itemAt(rank);
    Memory.putLong(item, element << Byte.SIZE | (Memory.getByte(item) & 0xff));
  }

  /** See {@code Movable}. */
  long compact(long position, Budget budget) {
    leaf.forget();
    return tree.compact(position, budget);
  }

  /** Loads some elements together, so that their cache misses overlap. */
  void touch(long from, long to) {
    int sum = 0;
    for (long rank = from; rank < to; rank++) {
      sum += Memory.getByte(elementAt(rank));
    }
    touched = sum;
  }

  /** See {@link SortedForm#countBefore}. */
  long countBefore(double score, @Nullable ArrayBytes member, boolean orEqual) {
    if (!leaf.search(tree, item -> isBefore(item, score, member, orEqual))) {
      return 0;
    }

    long low = 0;
    long high = leaf.count();
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (isBefore(leaf.items() + middle * ITEM_BYTES, score, member, orEqual)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return leaf.start() + low;
  }

  void insert(long rank, double score, long element) {
    leaf.forget();
    tree.insert(rank, item(score, element));
  }

  /** Adds elements that are in order, and after all others. */
  void append(LongStack elements) {
    PackedItems run = tree.store().packedItems().clear();
    for (int i = 0; i < elements.size(); i++) {
      run.add(item(LargeSortedSet.scoreIn(elements.get(i)), elements.get(i)));
    }
    leaf.forget();
    tree.append(run);
  }

  /** The address ends in a zero byte, so the tree never takes the item for a number's digits. */
  private Slice item(double score, long element) {
    ByteSink item = tree.store().scratch();
    item.putLittleEndian(element, ADDRESS_BYTES);
    item.putLittleEndian(Double.doubleToRawLongBits(score), Long.BYTES);
    return view.set(item.array(), 0, item.size());
  }

  /** See {@link CountedTree#prepareRemoval}. */
  void prepareRemoval(long from, long to) {
    leaf.forget();
    tree.prepareRemoval(from, to);
  }

  /** It reads no element, so they may have been freed. */
  void remove(long from, long to) {
    leaf.forget();
    tree.remove(from, to);
  }

  private static boolean isBefore(
      long item, double score, @Nullable ArrayBytes member, boolean orEqual) {
    double found = scoreIn(item);
    if (found < score || found > score) {
      return found < score;
    }
    int order = member == null ? 0 : ElementBlock.compareName(elementIn(item), member);
    return order < 0 || (order == 0 && orEqual);
  }

  private static long elementIn(long item) {
    return Memory.getLong(item) >>> Byte.SIZE;
  }

  private static double scoreIn(long item) {
    return Double.longBitsToDouble(Memory.getLong(item + Long.BYTES));
  }

  private long itemAt(long rank) {
    if (!leaf.covers(rank)) {
      leaf.findRank(tree, rank);
    }
    return leaf.items() + (rank - leaf.start()) * ITEM_BYTES;
  }
}
