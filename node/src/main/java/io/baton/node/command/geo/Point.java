package io.baton.node.command.geo;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.command.sortedset.SortedSets;
import io.baton.protocol.Doubles;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.sortedset.SortedSetValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A place on Earth, in degrees. */
record Point(double longitude, double latitude) {
  static final double MAX_LONGITUDE = 180;

  /** Where the Web Mercator map ends. */
  static final double MAX_LATITUDE = 85.05112878;

  /** Of the sphere that Valkey measures on. */
  static final double EARTH_RADIUS_METERS = 6372797.560856;

  /** Reads two arguments in a row. */
  static Point parse(Call call, int position) {
    double longitude = SortedSets.number(call, position);
    double latitude = SortedSets.number(call, position + 1);
    if (Math.abs(longitude) > MAX_LONGITUDE || Math.abs(latitude) > MAX_LATITUDE) {
      throw new CommandException(
          "ERR invalid longitude,latitude pair " + quote(longitude) + "," + quote(latitude));
    }
    return new Point(longitude, latitude);
  }

  /** Returns null if the set has no such member. */
  static @Nullable Point of(SortedSetValue set, ArrayBytes member) {
    double score = set.scoreOf(member);
    return Double.isNaN(score) ? null : ofScore(score);
  }

  static Point ofScore(double score) {
    return Cell.ofHash((long) score).center();
  }

  double score() {
    return (double) Cell.around(this, Cell.FINEST).hash();
  }

  /** Along a great circle, by the haversine formula. */
  double metersTo(Point other) {
    double from = Math.toRadians(latitude);
    double to = Math.toRadians(other.latitude);
    double across = Math.sin((Math.toRadians(other.longitude) - Math.toRadians(longitude)) / 2);
    if (across == 0) {
      return EARTH_RADIUS_METERS * Math.abs(to - from);
    }
    double along = Math.sin((to - from) / 2);
    double haversine = along * along + Math.cos(from) * Math.cos(to) * across * across;
    return 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(Math.sqrt(haversine), 1));
  }

  void write(Replies reply) {
    reply.array(2);
    reply.decimal(digits(longitude));
    reply.decimal(digits(latitude));
  }

  private static String digits(double degrees) {
    return new BigDecimal(degrees)
        .setScale(17, RoundingMode.HALF_EVEN)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static String quote(double degrees) {
    return Double.isInfinite(degrees)
        ? Doubles.format(degrees)
        : String.format(Locale.ROOT, "%f", degrees);
  }
}
