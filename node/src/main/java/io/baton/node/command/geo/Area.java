package io.baton.node.command.geo;

import static io.baton.node.command.geo.Point.EARTH_RADIUS_METERS;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;

/** Where a search looks. */
sealed interface Area {
  /** What distances are measured from. */
  Point center();

  /** About how far the area extends from its center. */
  double reachMeters();

  Bounds bounds();

  boolean contains(Point point);

  /** Degrees that enclose an area. They may lie beyond the edges of the map. */
  record Bounds(double west, double south, double east, double north) {
    /** From angles on either side of a point. */
    static Bounds around(Point center, double radiansAcross, double radiansAlong) {
      double across = Math.toDegrees(radiansAcross);
      double along = Math.toDegrees(Math.min(radiansAlong, Math.PI));
      return new Bounds(
          center.longitude() - across,
          center.latitude() - along,
          center.longitude() + across,
          center.latitude() + along);
    }
  }

  record Circle(Point center, double reachMeters) implements Area {
    @Override
    public Bounds bounds() {
      double radius = reachMeters / EARTH_RADIUS_METERS;
      double latitude = Math.toRadians(Math.abs(center.latitude()));
      boolean holdsPole = latitude + radius >= Math.PI / 2;
      double across =
          holdsPole ? Math.PI : Math.asin(Math.min(Math.sin(radius) / Math.cos(latitude), 1));
      return Bounds.around(center, across, radius);
    }

    @Override
    public boolean contains(Point point) {
      return center.metersTo(point) <= reachMeters;
    }
  }

  /** Its width is measured at the latitude of each place, so on the map it widens to the poles. */
  record Box(Point center, double widthMeters, double heightMeters) implements Area {
    @Override
    public double reachMeters() {
      return Math.hypot(widthMeters / 2, heightMeters / 2);
    }

    @Override
    public Bounds bounds() {
      double along = heightMeters / 2 / EARTH_RADIUS_METERS;
      double widest =
          Math.min(
              Math.toRadians(Math.abs(center.latitude())) + along,
              Math.toRadians(Point.MAX_LATITUDE));
      double halfChord = Math.sin(Math.min(widthMeters / 2 / EARTH_RADIUS_METERS, Math.PI) / 2);
      return Bounds.around(center, 2 * Math.asin(Math.min(halfChord / Math.cos(widest), 1)), along);
    }

    @Override
    public boolean contains(Point point) {
      Point abreast = new Point(center.longitude(), point.latitude());
      return center.metersTo(abreast) <= heightMeters / 2
          && point.metersTo(abreast) <= widthMeters / 2;
    }
  }

  /** Its edges are straight in degrees, and never cross the 180th meridian. */
  record Polygon(List<Point> corners, Point center) implements Area {
    /** The center lies above the mean of the corners in space. */
    static Polygon of(List<Point> corners) {
      double x = 0;
      double y = 0;
      double z = 0;
      for (Point corner : corners) {
        double longitude = Math.toRadians(corner.longitude());
        double latitude = Math.toRadians(corner.latitude());
        x += Math.cos(latitude) * Math.cos(longitude);
        y += Math.cos(latitude) * Math.sin(longitude);
        z += Math.sin(latitude);
      }
      return new Polygon(
          corners,
          new Point(
              Math.toDegrees(Math.atan2(y, x)), Math.toDegrees(Math.atan2(z, Math.hypot(x, y)))));
    }

    @Override
    public double reachMeters() {
      Bounds box = bounds();
      return Stream.of(
              new Point(box.west, box.south),
              new Point(box.west, box.north),
              new Point(box.east, box.south),
              new Point(box.east, box.north))
          .mapToDouble(center::metersTo)
          .max()
          .orElseThrow();
    }

    @Override
    public Bounds bounds() {
      DoubleSummaryStatistics across =
          corners.stream().mapToDouble(Point::longitude).summaryStatistics();
      DoubleSummaryStatistics along =
          corners.stream().mapToDouble(Point::latitude).summaryStatistics();
      return new Bounds(across.getMin(), along.getMin(), across.getMax(), along.getMax());
    }

    /** A ray from a point inside crosses an odd number of edges. This one runs east. */
    @Override
    public boolean contains(Point point) {
      boolean inside = false;
      Point from = corners.getLast();
      for (Point to : corners) {
        if ((from.latitude() > point.latitude()) != (to.latitude() > point.latitude())) {
          double share = (point.latitude() - to.latitude()) / (from.latitude() - to.latitude());
          inside ^=
              point.longitude() < to.longitude() + share * (from.longitude() - to.longitude());
        }
        from = to;
      }
      return inside;
    }
  }
}
