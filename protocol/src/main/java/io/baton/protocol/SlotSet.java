package io.baton.protocol;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** An immutable set of slots. */
public final class SlotSet {
  public static final int BITMAP_BYTES = KeySlot.COUNT / 8;
  public static final SlotSet EMPTY = new SlotSet(new BitSet());
  public static final SlotSet ALL = range(0, KeySlot.COUNT - 1);

  private final BitSet bits;

  /** Consecutive slots, both ends included. */
  public record Range(int first, int last) {}

  private SlotSet(BitSet bits) {
    this.bits = bits;
  }

  public static SlotSet of(int slot) {
    return range(slot, slot);
  }

  /** The slots from {@code first} to {@code last}, both included. */
  public static SlotSet range(int first, int last) {
    BitSet bits = new BitSet();
    add(bits, first, last);
    return new SlotSet(bits);
  }

  public static SlotSet copyOf(BitSet bits) {
    if (bits.length() > KeySlot.COUNT) {
      throw new IllegalArgumentException("no such slot: " + (bits.length() - 1));
    }
    return new SlotSet((BitSet) bits.clone());
  }

  /** Reads the bus's form: one bit a slot, the lowest bit of each byte first. */
  public static SlotSet fromBitmap(byte[] bytes, int offset) {
    return new SlotSet(BitSet.valueOf(Arrays.copyOfRange(bytes, offset, offset + BITMAP_BYTES)));
  }

  /**
   * Reads what {@link #toString} writes, such as {@code 0-99,200}.
   *
   * @throws IllegalArgumentException if the text is not such a list
   */
  public static SlotSet parse(String text) {
    BitSet bits = new BitSet();
    if (!text.isEmpty()) {
      for (String range : text.split(",", -1)) {
        int dash = range.indexOf('-');
        int first = Integer.parseInt(dash < 0 ? range : range.substring(0, dash));
        add(bits, first, Integer.parseInt(range.substring(dash + 1)));
      }
    }
    return new SlotSet(bits);
  }

  private static void add(BitSet bits, int first, int last) {
    if (first < 0 || first > last || last >= KeySlot.COUNT) {
      throw new IllegalArgumentException("not a range of slots: " + first + "-" + last);
    }
    bits.set(first, last + 1);
  }

  public boolean contains(int slot) {
    return bits.get(slot);
  }

  public boolean isEmpty() {
    return bits.isEmpty();
  }

  public int size() {
    return bits.cardinality();
  }

  /** The lowest slot at or above {@code from}, or -1. */
  public int next(int from) {
    return bits.nextSetBit(from);
  }

  public boolean intersects(SlotSet other) {
    return bits.intersects(other.bits);
  }

  public SlotSet union(SlotSet other) {
    BitSet result = (BitSet) bits.clone();
    result.or(other.bits);
    return new SlotSet(result);
  }

  public SlotSet intersection(SlotSet other) {
    BitSet result = (BitSet) bits.clone();
    result.and(other.bits);
    return new SlotSet(result);
  }

  public SlotSet minus(SlotSet other) {
    BitSet result = (BitSet) bits.clone();
    result.andNot(other.bits);
    return new SlotSet(result);
  }

  public SlotSet filter(IntPredicate keep) {
    BitSet result = new BitSet();
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      if (keep.test(slot)) {
        result.set(slot);
      }
    }
    return new SlotSet(result);
  }

  public void forEach(IntConsumer action) {
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      action.accept(slot);
    }
  }

  /** The fewest ranges that cover the set, in order. */
  public List<Range> ranges() {
    List<Range> ranges = new ArrayList<>();
    int first = next(0);
    while (first >= 0) {
      int end = bits.nextClearBit(first);
      ranges.add(new Range(first, end - 1));
      first = next(end);
    }
    return ranges;
  }

  public BitSet toBitSet() {
    return (BitSet) bits.clone();
  }

  public byte[] toBitmap() {
    return Arrays.copyOf(bits.toByteArray(), BITMAP_BYTES);
  }

  /** The ranges, as {@code first-last} or a lone slot, with a separator between them. */
  public String format(String separator) {
    StringJoiner text = new StringJoiner(separator);
    for (Range range : ranges()) {
      text.add(range.first == range.last ? "" + range.first : range.first + "-" + range.last);
    }
    return text.toString();
  }

  @Override
  public String toString() {
    return format(",");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SlotSet set && bits.equals(set.bits);
  }

  @Override
  public int hashCode() {
    return bits.hashCode();
  }
}
