package io.baton.store.sortedset;

import static io.baton.store.sortedset.SortedSetValue.NO_SCORE;

import io.baton.store.OpenValue;
import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.Store;
import io.baton.store.Threshold;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Item;
import io.baton.store.memory.Memory;
import io.baton.store.tree.PackedWalk;
import org.jspecify.annotations.Nullable;

/** A small sorted set as a {@link Packed} sequence: each member and its score, in order. */
final class PackedSortedSet implements SortedForm {
  private static final int STRIDE = 2;

  private final OpenValue<?> value;
  private final Packed packed;
  private final PackedWalk walk = new PackedWalk(STRIDE);
  private @Nullable Item scratch;

  PackedSortedSet(OpenValue<?> value) {
    this.value = value;
    packed = value.packed();
    rewind();
  }

  /** The member's position, or {@link Packed#NOT_FOUND}. */
  int find(ArrayBytes member) {
    return packed.find(Packed.FIRST, STRIDE, member);
  }

  double scoreAfter(int position) {
    return position == Packed.NOT_FOUND
        ? NO_SCORE
        : PackedScores.read(value.address() + packed.next(position));
  }

  /** Adds an absent member, unless the set would no longer be small. */
  boolean tryAdd(ArrayBytes member, double score) {
    Store store = value.store();
    boolean isLong = member.length() > store.threshold(Threshold.SORTED_SET_VALUE_BYTES);
    if (size() >= store.threshold(Threshold.SORTED_SET_ENTRIES)
        || !value.staysPacked(isLong, size() + 1, (long) value.length() + member.length())) {
      return false;
    }
    boolean keepsSign = isLong || value.hadLongElement();
    PackedItems items = PackedScores.add(packed.items().add(member), score, keepsSign);

    if (!packed.fits(items)) {
      return false;
    }
    packed.insert(positionOf(countBefore(score, member, false)), items);
    if (isLong) {
      value.noteLongElement();
    }
    rewind();
    return true;
  }

  /** Gives the member at a position another score, unless the block has no room for that. */
  boolean tryMove(int position, ArrayBytes member, double score) {
    PackedItems items = PackedScores.add(packed.items(), score, value.hadLongElement());
    if (!packed.fits(items)) {
      return false;
    }
    int target = positionOf(countBefore(score, member, false));
    int oldEnd = packed.skip(position, STRIDE);
    // Only this step needs memory, and it leaves a block that no view sees.
    packed.replace(packed.next(position), 1, items);
    int end = packed.skip(position, STRIDE);
    long base = value.address();
    Item moved = scratch().load(base + position, end - position);
    if (target > position) {
      Memory.copy(base + end, base + position, target - oldEnd);
      target -= oldEnd - position;
    } else {
      Memory.copy(base + target, base + target + moved.length(), position - target);
    }
    Memory.write(base + target, moved, 0, moved.length());
    rewind();
    return true;
  }

  boolean remove(ArrayBytes member) {
    int position = find(member);
    if (position != Packed.NOT_FOUND) {
      packed.remove(position, STRIDE);
      rewind();
    }
    return position != Packed.NOT_FOUND;
  }

  void remove(long from, long to) {
    packed.remove(positionOf(from), (int) (to - from) * STRIDE);
    rewind();
  }

  @Override
  public long size() {
    return packed.count() / STRIDE;
  }

  @Override
  public double scoreOf(ArrayBytes member) {
    return scoreAfter(find(member));
  }

  @Override
  public double scoreAt(long rank) {
    return scoreAfter(positionOf(rank));
  }

  @Override
  public ArrayBytes memberAt(long rank, Item buffer) {
    return packed.read(positionOf(rank), buffer);
  }

  @Override
  public long countBefore(double score, @Nullable ArrayBytes member, boolean orEqual) {
    return walk.search(
        rank -> {
          double found = scoreAt(rank);
          if (found < score || found > score) {
            return found < score;
          }
          int order = member == null ? 0 : memberAt(rank, scratch()).compareBytes(member);
          return order < 0 || (order == 0 && orEqual);
        });
  }

  private int positionOf(long rank) {
    return (int) (walk.addressOf((int) rank) - value.address());
  }

  private Item scratch() {
    if (scratch == null) {
      scratch = new Item();
    }
    return scratch;
  }

  private void rewind() {
    walk.open(value.address() + Packed.FIRST, (int) size());
  }
}
