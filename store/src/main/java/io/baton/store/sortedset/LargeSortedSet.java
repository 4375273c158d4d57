package io.baton.store.sortedset;

import static io.baton.store.memory.Memory.NULL;
import static io.baton.store.sortedset.SortedSetValue.NO_SCORE;

import io.baton.store.ElementBlock;
import io.baton.store.ElementRun;
import io.baton.store.ElementTable;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Item;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Movable;
import io.baton.store.memory.StoreFullException;
import io.baton.store.tree.CountedTree;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set that has outgrown its key's block. A table owns the elements, each a member with its
 * score as the value, and an index has them in order. Both are forked together, so the table keeps
 * an element for as long as any view's index leads to it.
 *
 * <p>Only a private root may be changed. A change that runs out of memory leaves both as they were.
 */
final class LargeSortedSet extends LargeValue implements SortedForm {

  private static final int INDEX = FIELDS + ElementTable.BYTES;
  private static final Kind<LargeSortedSet> KIND =
      new Kind<>(ValueType.SORTED_SET, INDEX + CountedTree.BYTES, LargeSortedSet::new);

  private final ElementTable table;
  private final ScoreIndex index;

  private LargeSortedSet(Store store, long root) {
    super(store, root);
    table = new ElementTable(this);
    index = new ScoreIndex(new CountedTree(this, INDEX));
  }

  /** A new set with the elements of another. */
  static LargeSortedSet copyOf(Store store, SortedForm source) {
    Item buffer = new Item();
    return filled(
        KIND.create(store),
        copy -> {
          for (long rank = 0; rank < source.size(); rank++) {
            ArrayBytes member = source.memberAt(rank, buffer);
            copy.link(rank, store.hashOf(member), member, NULL, source.scoreAt(rank));
          }
        });
  }

  /** The score of an element, or for {@code Memory.NULL}, {@link SortedSetValue#NO_SCORE}. */
  static double scoreIn(long element) {
    return element == NULL ? NO_SCORE : Double.longBitsToDouble(ElementBlock.word(element));
  }

  boolean isConsistent() {
    return table.size() == index.tree().size();
  }

  ElementTable table() {
    return table;
  }

  ScoreIndex index() {
    return index;
  }

  /** Gives a member a score that it does not have. The old element is NULL for a new member. */
  void put(long hash, ArrayBytes member, long old, double score) {
    if (old == NULL) {
      link(countBefore(score, member, false), hash, member, NULL, score);
      return;
    }
    long oldRank = countBefore(scoreIn(old), member, false);
    index.prepareRemoval(oldRank, oldRank + 1);
    long rank = countBefore(score, member, false);
    link(rank, hash, member, old, score);
    long stale = rank <= oldRank ? oldRank + 1 : oldRank;
    index.remove(stale, stale + 1);
  }

  /**
   * Adds the first elements of a run for as long as each is new and comes after all others, as it
   * does in what Baton writes. Returns how many it added.
   */
  int appendInOrder(ElementRun run) {
    table.expect(run.expected());
    table.prefetch(run);
    LongStack added = new LongStack();
    long last = size() == 0 ? NULL : index.elementAt(size() - 1);
    try {
      while (added.size() < run.size()) {
        Key member = run.name(added.size());
        double score = Double.longBitsToDouble(run.number(added.size()));
        if (!comesAfter(last, member, score) || table.find(member) != NULL) {
          break;
        }
        last = newElement(member, score);
        table.link(store.hashOf(member), NULL, last);
        added.push(last);
      }
      if (!added.isEmpty()) {
        index.append(added);
      }
    } catch (StoreFullException e) {
      // Linking has made their pages private, so this needs no memory.
      while (!added.isEmpty()) {
        long element = added.pop();
        table.delete(table.hashOf(element), element);
      }
      throw e;
    }
    return added.size();
  }

  private static boolean comesAfter(long element, ArrayBytes member, double score) {
    return element == NULL
        ? !Double.isNaN(score)
        : score > scoreIn(element)
            || (score == scoreIn(element) && ElementBlock.compareName(element, member) < 0);
  }

  private long newElement(ArrayBytes member, double score) {
    ByteSink bits = store.scratch();
    bits.putLittleEndian(Double.doubleToRawLongBits(score), Long.BYTES);
    Slice value = new Slice().set(bits.array(), 0, bits.size());
    return ElementBlock.create(store, member, value, Keyspace.NO_DEADLINE);
  }

  void remove(long rank, long hash, long element) {
    index.prepareRemoval(rank, rank + 1);
    table.delete(hash, element);
    index.remove(rank, rank + 1);
  }

  /** If memory runs out, the first few may be gone. */
  void remove(long from, long to) {
    // Under a view any removal may need memory, so there the index follows the table step by step.
    boolean stepwise = store.allPins().sees(birth());
    for (long rank = from; rank < to; rank++) {
      long element = index.elementAt(stepwise ? from : rank);
      if (stepwise) {
        remove(from, table.hashOf(element), element);
      } else {
        table.delete(table.hashOf(element), element);
      }
    }
    if (!stepwise) {
      index.remove(from, to);
    }
  }

  @Override
  public long size() {
    return table.size();
  }

  @Override
  public double scoreOf(ArrayBytes member) {
    return scoreIn(table.find(member));
  }

  @Override
  public double scoreAt(long rank) {
    return index.scoreAt(rank);
  }

  @Override
  public ArrayBytes memberAt(long rank, Item buffer) {
    return ElementBlock.name(index.elementAt(rank), buffer);
  }

  @Override
  public long countBefore(double score, @Nullable ArrayBytes member, boolean orEqual) {
    return index.countBefore(score, member, orEqual);
  }

  @Override
  protected Kind<?> kind() {
    return KIND;
  }

  @Override
  protected long contentBytes() {
    return table.bytes() + index.tree().bytes();
  }

  @Override
  protected List<Movable> parts() {
    return List.of(this::compactElements, table::compactPages, index::compact);
  }

  @Override
  protected long elementCount() {
    return size();
  }

  @Override
  protected String encoding() {
    return "skiplist";
  }

  @Override
  protected LargeSortedSet copy() {
    return copyOf(store, this);
  }

  @Override
  protected boolean freeContent(Budget budget) {
    return index.tree().free(budget) && table.free(budget);
  }

  /**
   * Moves elements in the order of the index. Both the index and the table point at an element, and
   * only the table's pointer can be found from the element.
   */
  private long compactElements(long position, Budget budget) {
    long rank = Math.max(position, 0);
    for (; rank < size() && budget.remains(); rank++) {
      long element = index.elementAt(rank);
      long moved = table.move(element, budget);
      if (moved != element) {
        index.setElementAt(rank, moved);
      }
      budget.spend(2);
    }
    return rank < size() ? rank : 0;
  }

  /** Makes an element, puts it at a rank, and lets it take the old one's place in the table. */
  private void link(long rank, long hash, ArrayBytes member, long old, double score) {
    long element = newElement(member, score);
    try {
      index.insert(rank, score, element);
    } catch (StoreFullException e) {
      ElementBlock.free(store, element);
      throw e;
    }
    try {
      table.link(hash, old, element);
    } catch (StoreFullException e) {
      // The insertion has made the way to this item private, so this needs no memory.
      index.remove(rank, rank + 1);
      throw e;
    }
  }
}
