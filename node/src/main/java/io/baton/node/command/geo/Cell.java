package io.baton.node.command.geo;

import static io.baton.node.command.geo.Point.MAX_LATITUDE;
import static io.baton.node.command.geo.Point.MAX_LONGITUDE;

import io.baton.node.command.Ranks;
import io.baton.store.sortedset.SortedSetValue;

/**
 * A rectangle of the map, which each level halves in both directions. Its hash interleaves the bits
 * of its column and row, and a place's score is the hash of its finest cell. So the places in a
 * cell of any level have a run of scores to themselves.
 *
 * <p>Places on the map's eastern or northern edge get the column or row after the last.
 */
record Cell(long column, long row, int level) {
  static final int FINEST = 26;

  private static final long ROW_BITS = 0x5555_5555_5555_5555L;
  private static final long COLUMN_BITS = ~ROW_BITS;

  private static final String ALPHABET = "0123456789bcdefghjkmnpqrstuvwxyz";
  private static final int BITS_PER_LETTER = 5;

  static Cell around(Point point, int level) {
    return new Cell(
        indexOf(point.longitude(), MAX_LONGITUDE, level),
        indexOf(point.latitude(), MAX_LATITUDE, level),
        level);
  }

  static Cell ofHash(long hash) {
    return new Cell(Long.compress(hash, COLUMN_BITS), Long.compress(hash, ROW_BITS), FINEST);
  }

  /** The standard geohash, whose map reaches the poles. The last of its 11 letters is always 0. */
  static String geohash(Point point) {
    long hash =
        new Cell(
                indexOf(point.longitude(), MAX_LONGITUDE, FINEST),
                indexOf(point.latitude(), 90, FINEST),
                FINEST)
            .hash();
    StringBuilder letters = new StringBuilder();
    for (int shift = 2 * FINEST - BITS_PER_LETTER; shift >= 0; shift -= BITS_PER_LETTER) {
      letters.append(ALPHABET.charAt((int) (hash >>> shift) & (ALPHABET.length() - 1)));
    }
    return letters.append('0').toString();
  }

  /** The column or row of a coordinate that runs from {@code -limit} to {@code limit}. */
  static long indexOf(double degrees, double limit, int level) {
    return (long) Math.floor((degrees + limit) / (2 * limit) * (1L << level));
  }

  long hash() {
    return Long.expand(column, COLUMN_BITS) | Long.expand(row, ROW_BITS);
  }

  Point center() {
    return new Point(middleOf(column, MAX_LONGITUDE), middleOf(row, MAX_LATITUDE));
  }

  Ranks in(SortedSetValue set) {
    int finerBits = 2 * (FINEST - level);
    return Ranks.of(
        set.countBelow((double) (hash() << finerBits), false),
        set.countBelow((double) ((hash() + 1) << finerBits), false));
  }

  private double middleOf(long index, double limit) {
    return Math.min((edgeOf(index, limit) + edgeOf(index + 1, limit)) / 2, limit);
  }

  private double edgeOf(long index, double limit) {
    return -limit + (double) index / (1L << level) * (2 * limit);
  }
}
