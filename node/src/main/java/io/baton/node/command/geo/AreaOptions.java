package io.baton.node.command.geo;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.command.sortedset.SortedSets;
import io.baton.store.sortedset.SortedSetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The arguments of a search that say where to look. */
final class AreaOptions {
  private static final int MIN_CORNERS = 3;

  // An option may be repeated, but not combined with another of its kind.
  private enum From {
    MEMBER,
    COORDINATES,
    POLYGON
  }

  private enum By {
    RADIUS,
    BOX,
    POLYGON
  }

  private final Call call;
  private final SortedSetValue set;

  private @Nullable From from;
  private @Nullable By by;
  private Point center = new Point(0, 0);
  private Function<Point, Area> areaAround = point -> new Area.Circle(point, 0);
  private Unit unit = Unit.M;

  AreaOptions(Call call, SortedSetValue set) {
    this.call = call;
    this.set = set;
  }

  /** Takes one of GEOSEARCH's options, and says whether one came next. */
  boolean take(Options options) {
    if (allows(from, From.MEMBER) && options.take("FROMMEMBER", 1)) {
      takeMember(options);
    } else if (allows(from, From.COORDINATES) && options.take("FROMLONLAT", 2)) {
      takeCoordinates(options);
    } else if (allows(by, By.RADIUS) && options.take("BYRADIUS", 2)) {
      takeRadius(options);
    } else if (allows(by, By.BOX) && options.take("BYBOX", 3)) {
      takeBox(options);
    } else if (allows(by, By.POLYGON)
        && allows(from, From.POLYGON)
        && options.take("BYPOLYGON", 2)) {
      takePolygon(options);
    } else {
      return false;
    }
    return true;
  }

  /** In an absent key any member will do, since nothing will be found. */
  void takeMember(Options options) {
    int position = options.next();
    Point point = Point.of(set, call.arg(position));
    if (point != null) {
      center = point;
    } else if (set.size() > 0) {
      throw new CommandException("ERR member " + call.text(position) + " does not exist");
    }
    from = From.MEMBER;
  }

  void takeCoordinates(Options options) {
    center = nextPoint(options);
    from = From.COORDINATES;
  }

  void takeRadius(Options options) {
    double radius = SortedSets.number(call, options.next(), "ERR need numeric radius");
    if (radius < 0) {
      throw new CommandException("ERR radius cannot be negative");
    }
    unit = Unit.parse(call, options.next());
    areaAround = point -> new Area.Circle(point, unit.toMeters(radius));
    by = By.RADIUS;
  }

  /** Refuses a GEOSEARCH that has not said all. */
  void checkComplete() {
    if (from == null || by == null) {
      String missing = from == null ? "FROMMEMBER or FROMLONLAT" : "BYRADIUS, BYBOX and BYPOLYGON";
      throw new CommandException(
          "ERR exactly one of " + missing + " can be specified for " + call.text(0));
    }
  }

  Area area() {
    return areaAround.apply(center);
  }

  Unit unit() {
    return unit;
  }

  private void takeBox(Options options) {
    double width = SortedSets.number(call, options.next(), "ERR need numeric width");
    double height = SortedSets.number(call, options.next(), "ERR need numeric height");
    if (width < 0 || height < 0) {
      throw new CommandException("ERR height or width cannot be negative");
    }
    unit = Unit.parse(call, options.next());
    areaAround = point -> new Area.Box(point, unit.toMeters(width), unit.toMeters(height));
    by = By.BOX;
  }

  private void takePolygon(Options options) {
    int position = options.next();
    long count =
        call.integer(
            position, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid number of vertices");
    if (count < MIN_CORNERS || position + 2 * count >= call.count()) {
      throw new CommandException("ERR GEOSEARCH BYPOLYGON must have at least 3 vertices");
    }
    List<Point> corners = new ArrayList<>();
    while (corners.size() < count) {
      corners.add(nextPoint(options));
    }
    areaAround = _ -> Area.Polygon.of(corners);
    from = From.POLYGON;
    by = By.POLYGON;
  }

  private Point nextPoint(Options options) {
    Point point = Point.parse(call, options.next());
    options.next();
    return point;
  }

  private static <E extends Enum<E>> boolean allows(@Nullable E chosen, E option) {
    return chosen == null || chosen == option;
  }
}
