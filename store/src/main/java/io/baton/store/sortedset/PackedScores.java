package io.baton.store.sortedset;

import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.bytes.Integers;
import io.baton.store.memory.Memory;

/**
 * A score as one item of a {@link Packed} sequence, in fewer bytes than its digits take.
 *
 * <p>A whole score is a number. Any other is a string: a count of decimal places, then the digits
 * as a little-endian number. With no places, that number is the double's bytes in reverse, which
 * drops the zeros at their end.
 */
final class PackedScores {
  private static final int MAX_PLACES = 9;

  /** Every whole number below this is a double. */
  private static final double MAX_EXACT = 0x1p53;

  private PackedScores() {}

  /** Zero keeps its sign only if asked to, as it does in Valkey's large sets. */
  static PackedItems add(PackedItems items, double score, boolean keepsSign) {
    if (keepsSign && Double.compare(score, -0.0) == 0) {
      return addBits(items, score);
    }
    if (Math.abs(score) < 0x1p63 && Math.rint(score) == score) {
      return items.add((long) score);
    }
    double scale = 1;
    for (int places = 1; places <= MAX_PLACES; places++) {
      scale *= 10;
      double digits = Math.rint(score * scale);
      if (Math.abs(digits) < MAX_EXACT && digits / scale == score) {
        return items.addTagged(places, (long) digits);
      }
    }
    return addBits(items, score);
  }

  private static PackedItems addBits(PackedItems items, double score) {
    return items.addTagged(0, Long.reverseBytes(Double.doubleToRawLongBits(score)));
  }

  static double read(long item) {
    long whole = Packed.integerAt(item);
    if (whole != Integers.NONE) {
      return (double) whole;
    }
    int places = Memory.getByte(item + 1);
    long number = Memory.getSigned(item + 2, Packed.sizeAt(item) - 2);
    if (places == 0) {
      return Double.longBitsToDouble(Long.reverseBytes(number));
    }
    double scale = 1;
    for (int i = 0; i < places; i++) {
      scale *= 10;
    }
    return number / scale;
  }
}
