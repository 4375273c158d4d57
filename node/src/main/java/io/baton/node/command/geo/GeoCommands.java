package io.baton.node.command.geo;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.geo.Search.Form;
import io.baton.node.command.sortedset.Addition;
import io.baton.node.command.sortedset.SortedSets;
import io.baton.store.sortedset.SortedSetValue;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Adding places, reading them, and searching among them. */
public final class GeoCommands {
  /** A longitude, a latitude and a member. */
  private static final int PLACE_ARGUMENTS = 3;

  private GeoCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("geoadd", GeoCommands::add)
        .add("geopos", call -> describe(call, Point::write, Replies::nilArray))
        .add(
            "geohash",
            call -> describe(call, (point, reply) -> reply.bulk(Cell.geohash(point)), Replies::nil))
        .add("geodist", GeoCommands::distance)
        .add("geosearch", Search.handler(Form.BY_OPTIONS, false))
        .add("geosearchstore", Search.handler(Form.BY_OPTIONS, true))
        .add("georadius", Search.handler(Form.AROUND_COORDINATES, true))
        .add("georadius_ro", Search.handler(Form.AROUND_COORDINATES, false))
        .add("georadiusbymember", Search.handler(Form.AROUND_MEMBER, true))
        .add("georadiusbymember_ro", Search.handler(Form.AROUND_MEMBER, false));
  }

  private static void add(Call call) {
    Addition addition = new Addition();
    Options options = new Options(call, 2);
    while (addition.takeBasicOption(options)) {
      // The options come in any order.
    }
    int first = options.next();
    if ((call.count() - first) % PLACE_ARGUMENTS != 0 || addition.contradictsItself()) {
      throw CommandException.syntax();
    }
    double[] scores = new double[(call.count() - first) / PLACE_ARGUMENTS];
    Arrays.setAll(scores, i -> Point.parse(call, first + i * PLACE_ARGUMENTS).score());
    addition.apply(
        call,
        scores,
        first + 2,
        PLACE_ARGUMENTS,
        done -> call.replicateUpTo(first + done * PLACE_ARGUMENTS));
  }

  private static void describe(
      Call call, BiConsumer<Point, Replies> present, Consumer<Replies> absent) {
    SortedSetValue set = SortedSets.read(call, 1);
    call.reply().array(call.count() - 2L);
    for (int at = 2; at < call.count(); at++) {
      Point point = Point.of(set, call.arg(at));
      if (point == null) {
        absent.accept(call.reply());
      } else {
        present.accept(point, call.reply());
      }
    }
  }

  private static void distance(Call call) {
    new Options(call, 5).end();
    Unit unit = call.count() == 5 ? Unit.parse(call, 4) : Unit.M;
    SortedSetValue set = SortedSets.read(call, 1);
    Point from = Point.of(set, call.arg(2));
    Point to = Point.of(set, call.arg(3));
    if (from == null || to == null) {
      call.reply().nil();
    } else {
      call.reply().bulk(unit.format(from.metersTo(to)));
    }
  }
}
