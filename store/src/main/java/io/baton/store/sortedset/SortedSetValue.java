package io.baton.store.sortedset;

import static io.baton.store.ValueType.SORTED_SET;
import static java.util.Objects.requireNonNull;

import io.baton.store.EditedValue;
import io.baton.store.ElementBlock;
import io.baton.store.ElementRun;
import io.baton.store.Entry;
import io.baton.store.EntryBatch;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.OpenValue;
import io.baton.store.Store;
import io.baton.store.Threshold;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A key's sorted set, opened for reading or for writing as {@link OpenValue} describes. Elements
 * are in the order of their scores, and then of their members' bytes. An absent key has none.
 *
 * <p>A member that it hands out is a copy, which outlives a change but not the next such member.
 * Unless a method says otherwise, a write that throws {@code StoreFullException} has changed
 * nothing.
 */
public final class SortedSetValue implements EditedValue {
  /** Stands for the score of an absent member. It is NaN, which no member can have. */
  public static final double NO_SCORE = Double.NaN;

  /** Elements whose memory is asked for together during a walk. */
  private static final int TOUCHED_AT_ONCE = 32;

  /** What a write did to a member. */
  public enum Change {
    NONE,
    ADDED,
    RESCORED
  }

  private final OpenValue<LargeSortedSet> value;
  private @Nullable PackedSortedSet packed;
  private @Nullable Item buffer;

  private SortedSetValue(OpenValue<LargeSortedSet> value) {
    this.value = value;
  }

  public static SortedSetValue of(Entry entry) {
    return of(entry.store(), entry);
  }

  /** Reads a sorted set or an absent key. */
  public static SortedSetValue of(Store store, @Nullable Entry entry) {
    return new SortedSetValue(OpenValue.read(store, entry, SORTED_SET, LargeSortedSet.class));
  }

  /** The caller must close it, which deletes an empty set. */
  public static SortedSetValue edit(Keyspace keyspace, Key key) {
    return new SortedSetValue(OpenValue.write(keyspace, key, SORTED_SET, LargeSortedSet.class));
  }

  public long size() {
    return form().size();
  }

  /** Whether Valkey would hold it as a listpack, which shows in how it prints scores. */
  public boolean isListpack() {
    return isPacked() && !value.hadLongElement();
  }

  private boolean isPacked() {
    return value.large() == null;
  }

  /** The score, or {@link #NO_SCORE}. */
  public double scoreOf(ArrayBytes member) {
    return form().scoreOf(member);
  }

  /** The rank of a member that has this score. */
  public long rankOf(ArrayBytes member, double score) {
    return form().countBefore(score, member, false);
  }

  /** A neighbour of the last rank that was read is found at once. */
  public double scoreAt(long rank) {
    return form().scoreAt(Objects.checkIndex(rank, size()));
  }

  public ArrayBytes memberAt(long rank) {
    return form().memberAt(Objects.checkIndex(rank, size()), buffer());
  }

  /** Counts the lower scores, and if asked the equal ones. */
  public long countBelow(double score, boolean orEqual) {
    return form().countBefore(score, null, orEqual);
  }

  /** The same for members, which makes sense where all scores are equal. */
  public long countBelow(ArrayBytes member, boolean orEqual) {
    return form().countBefore(NO_SCORE, member, orEqual);
  }

  /** Visits the ranks {@code [from, to)}. */
  public void forEach(
      long from, long to, boolean descending, ObjDoubleConsumer<ArrayBytes> visitor) {
    SortedForm form = form();
    Objects.checkFromToIndex(from, to, form.size());
    for (long done = 0, count = to - from; done < count; done++) {
      long rank = descending ? to - 1 - done : from + done;
      if (done % TOUCHED_AT_ONCE == 0 && form instanceof LargeSortedSet large) {
        long ahead = Math.min(count - done, TOUCHED_AT_ONCE);
        long first = descending ? rank + 1 - ahead : rank;
        large.index().touch(first, first + ahead);
      }
      visitor.accept(form.memberAt(rank, buffer()), form.scoreAt(rank));
    }
  }

  /** Like {@link Keyspace#scan}. A packed set is visited whole. */
  public long scan(long cursor, long count, ObjDoubleConsumer<ArrayBytes> visitor) {
    LargeSortedSet large = value.large();
    if (large == null) {
      forEach(0, size(), false, visitor);
      return 0;
    }
    EntryBatch batch = new EntryBatch();
    long position = Long.reverse(cursor);
    for (long wanted = count; wanted > 0; wanted = position == 0 ? 0 : wanted - batch.size()) {
      position =
          large.table().collect(position, Math.clamp(wanted, 1, EntryBatch.GOOD_SIZE), batch);
      for (int i = 0; i < batch.size(); i++) {
        long element = batch.get(i);
        visitor.accept(ElementBlock.name(element, buffer()), LargeSortedSet.scoreIn(element));
      }
    }
    return Long.reverse(position);
  }

  public Change put(ArrayBytes member, double score) {
    return update(member, _ -> score);
  }

  /**
   * Looks a member up once, and gives it the score that a rule makes of its old one.
   *
   * @param rule gets {@link #NO_SCORE} for an absent member, and may return it to change nothing
   */
  public Change update(ArrayBytes member, DoubleUnaryOperator rule) {
    LargeSortedSet large = value.large();
    if (large == null) {
      return updatePacked(member, rule);
    }
    long hash = value.store().hashOf(member);
    long element = large.table().find(hash, member);
    double old = LargeSortedSet.scoreIn(element);
    double score = rule.applyAsDouble(old);
    Change change = changeOf(old, score);
    if (change != Change.NONE) {
      value.largeToChange().put(hash, member, element, score);
    }
    return change;
  }

  /** Returns whether the member was there. */
  public boolean remove(ArrayBytes member) {
    LargeSortedSet large = value.large();
    if (large == null) {
      return packed().remove(member);
    }
    long hash = value.store().hashOf(member);
    long element = large.table().find(hash, member);
    if (element != Memory.NULL) {
      value.largeToChange().remove(rankOf(member, LargeSortedSet.scoreIn(element)), hash, element);
    }
    return element != Memory.NULL;
  }

  /** Removes the ranks {@code [from, to)}. If memory runs out, the first few may be gone. */
  public void remove(long from, long to) {
    Objects.checkFromToIndex(from, to, size());
    if (from == to) {
      return;
    }
    if (to - from == size()) {
      // The key goes as a whole, so that its memory is freed in steps.
      value.close(true);
      packed = null;
    } else if (isPacked()) {
      packed().remove(from, to);
    } else {
      value.largeToChange().remove(from, to);
    }
  }

  /** Adds the first elements of a run if that can be done in bulk, and returns how many. */
  @Internal
  public int appendInOrder(ElementRun run) {
    if (run.expected() > value.store().threshold(Threshold.SORTED_SET_ENTRIES)) {
      unpack();
    }
    return isPacked() ? 0 : value.largeToChange().appendInOrder(run);
  }

  /** Takes the large form whatever the size. It is the faster to fill. */
  public void unpack() {
    if (isPacked()) {
      value.promote(LargeSortedSet.copyOf(value.store(), packed()));
    }
  }

  @Override
  public void close() {
    assert isPacked() || requireNonNull(value.large()).isConsistent() : "table and index differ";
    value.close(size() == 0);
  }

  private Change updatePacked(ArrayBytes member, DoubleUnaryOperator rule) {
    PackedSortedSet small = packed();
    int position = small.find(member);
    double old = small.scoreAfter(position);
    double score = rule.applyAsDouble(old);
    Change change = changeOf(old, score);
    boolean done =
        switch (change) {
          case NONE -> true;
          case ADDED -> small.tryAdd(member, score);
          case RESCORED -> small.tryMove(position, member, score);
        };
    if (!done) {
      unpack();
      put(member, score);
    }
    return change;
  }

  private static Change changeOf(double old, double score) {
    if (Double.isNaN(score) || score == old) {
      return Change.NONE;
    }
    return Double.isNaN(old) ? Change.ADDED : Change.RESCORED;
  }

  private SortedForm form() {
    LargeSortedSet large = value.large();
    return large != null ? large : packed();
  }

  private PackedSortedSet packed() {
    if (packed == null) {
      packed = new PackedSortedSet(value);
    }
    return packed;
  }

  private Item buffer() {
    if (buffer == null) {
      buffer = new Item();
    }
    return buffer;
  }
}
