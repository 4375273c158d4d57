package io.baton.node.command.geo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CoverTest {
  private final RandomGenerator random = new SplittableRandom(1);

  @Test
  void everyPlaceInAnAreaIsInOneOfAFewCells() {
    int inside = 0;
    for (int i = 0; i < 20_000; i++) {
      Point center = near(new Point(0, 0), 200);
      double meters = Math.pow(10, random.nextDouble(-1, 8));
      double degrees = meters / 30_000;
      Area area =
          switch (i % 3) {
            case 0 -> new Area.Circle(center, meters);
            case 1 -> new Area.Box(center, meters, meters * random.nextDouble(0.1, 4));
            default ->
                Area.Polygon.of(Stream.generate(() -> near(center, degrees)).limit(5).toList());
          };
      Set<Cell> cells = Cover.of(area);
      assertThat(cells.size()).isBetween(1, 16);
      int finer = Cell.FINEST - cells.iterator().next().level();
      for (int j = 0; j < 20; j++) {
        Cell place = Cell.around(near(center, degrees * random.nextDouble(0.1, 2)), Cell.FINEST);
        if (area.contains(place.center())) {
          inside++;
          Cell holder =
              new Cell(place.column() >> finer, place.row() >> finer, Cell.FINEST - finer);
          assertThat(cells.contains(holder)).as("%s in %s", place.center(), area).isTrue();
        }
      }
    }
    assertThat(inside).isGreaterThan(20_000);
  }

  /** It wraps round the Earth, and often lands right on an edge of the map. */
  private Point near(Point point, double degrees) {
    double longitude = point.longitude() + random.nextDouble(-degrees, degrees);
    double latitude = point.latitude() + random.nextDouble(-degrees, degrees) / 2;
    return new Point(
        random.nextBoolean()
            ? Math.IEEEremainder(longitude, 360)
            : Math.clamp(longitude, -180, 180),
        Math.clamp(latitude, -Point.MAX_LATITUDE, Point.MAX_LATITUDE));
  }
}
