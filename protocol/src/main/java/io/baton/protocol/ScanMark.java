package io.baton.protocol;

/**
 * A cursor's high bits, which say whose it is. Each process scans in an order of its own, so a
 * position means nothing to another. A marked cursor has 53 bits, since some clients keep it in a
 * double.
 */
public final class ScanMark {
  private static final int POSITION_BITS = 40;
  private static final int MAX_MARK = 0x1fff;

  private ScanMark() {}

  /** The mark of whatever has this identity. It is never 0. */
  public static long of(long identity) {
    return 1L + Math.floorMod(identity, MAX_MARK);
  }

  /** The mark in a cursor, or 0. */
  public static long in(long cursor) {
    return cursor >>> POSITION_BITS;
  }

  /** Whether {@link #of} can give it. */
  public static boolean isPossible(long mark) {
    return mark > 0 && mark <= MAX_MARK;
  }

  public static long position(long cursor) {
    return cursor & ((1L << POSITION_BITS) - 1);
  }

  /**
   * The mark replaces a position's high bits. They are the least significant in scan order, so
   * losing them only repeats a few keys.
   */
  public static long cursor(long mark, long position) {
    return mark << POSITION_BITS | position(position);
  }
}
