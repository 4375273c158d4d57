package io.baton.node.command.geo;

import static io.baton.node.command.geo.Point.MAX_LATITUDE;
import static io.baton.node.command.geo.Point.MAX_LONGITUDE;

import io.baton.node.command.geo.Area.Bounds;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds a few cells that hold every place of an area: the one with its center, and those of the
 * eight around it that the area touches.
 *
 * <p>The first level that is tried and the order of the cells are Valkey's, so that a search which
 * does not sort lists its places as Valkey does.
 */
final class Cover {
  private static final double HALF_EQUATOR_METERS = 20037726.37;

  /** Outweighs rounding, and lets an area that ends at a cell's edge touch the next cell. */
  private static final double MARGIN_DEGREES = 1e-9;

  private record Step(int east, int north) {}

  private static final List<Step> NEIGHBOURHOOD =
      List.of(
          new Step(0, 0),
          new Step(0, 1),
          new Step(0, -1),
          new Step(1, 0),
          new Step(-1, 0),
          new Step(1, 1),
          new Step(-1, 1),
          new Step(1, -1),
          new Step(-1, -1));

  private Cover() {}

  static Set<Cell> of(Area area) {
    Bounds bounds = area.bounds();
    for (int level = firstLevel(area); ; level--) {
      long last = (1L << level) - 1;
      Cell middle = Cell.around(area.center(), level);
      long column = Math.min(middle.column(), last);
      long row = Math.clamp(middle.row(), 0, last);
      // In steps from the middle. Columns go on round the Earth, and rows end.
      long west = Cell.indexOf(bounds.west() - MARGIN_DEGREES, MAX_LONGITUDE, level) - column;
      long east = Cell.indexOf(bounds.east() + MARGIN_DEGREES, MAX_LONGITUDE, level) - column;
      long south =
          Math.max(Cell.indexOf(bounds.south() - MARGIN_DEGREES, MAX_LATITUDE, level), 0) - row;
      long north =
          Math.min(Cell.indexOf(bounds.north() + MARGIN_DEGREES, MAX_LATITUDE, level), last) - row;
      if (level == 1 || (Math.min(west, south) >= -1 && Math.max(east, north) <= 1)) {
        Set<Cell> cells = new LinkedHashSet<>();
        for (Step step : NEIGHBOURHOOD) {
          boolean touched =
              step.east >= west && step.east <= east && step.north >= south && step.north <= north;
          if (touched || level == 1) {
            addWithEdges(cells, (column + step.east) & last, (row + step.north) & last, level);
          }
        }
        return cells;
      }
    }
  }

  /** One whose cells are a few times as wide as the area's reach. */
  private static int firstLevel(Area area) {
    double halvings = Math.ceil(Math.log(HALF_EQUATOR_METERS / area.reachMeters()) / Math.log(2));
    double latitude = Math.abs(area.center().latitude());
    int narrowing = (latitude > 66 ? 1 : 0) + (latitude > 80 ? 1 : 0);
    return (int) Math.clamp(halvings - 1 - narrowing, 1, Cell.FINEST);
  }

  /** A cell at the map's eastern or northern edge brings the places that lie right on it. */
  private static void addWithEdges(Set<Cell> cells, long column, long row, int level) {
    long last = (1L << level) - 1;
    for (long x = column; x <= (column == last ? last + 1 : column); x++) {
      for (long y = row; y <= (row == last ? last + 1 : row); y++) {
        cells.add(new Cell(x, y, level));
      }
    }
  }
}
