package io.baton.node.command.geo;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.Ranks;
import io.baton.node.command.sortedset.SortedSets;
import io.baton.store.Key;
import io.baton.store.sortedset.SortedSetValue;

/** One run of GEOSEARCH, or of an older command that does the same. */
final class Search {

  /** How the command names its area. */
  enum Form {
    BY_OPTIONS,
    AROUND_COORDINATES,
    AROUND_MEMBER
  }

  private enum Order {
    AS_FOUND,
    NEAREST_FIRST,
    FARTHEST_FIRST
  }

  private final Call call;
  private final Form form;
  private final boolean mayStore;
  private final SortedSetValue set;
  private final AreaOptions where;

  private boolean withCoordinates;
  private boolean withDistance;
  private boolean withHash;
  private Order order = Order.AS_FOUND;
  private long count;
  private boolean takesAny;

  /** The position of the key to store in, or 0. */
  private int destination;

  private boolean storesDistance;

  private Search(Call call, Form form, boolean mayStore) {
    this.call = call;
    this.form = form;
    this.mayStore = mayStore;
    destination = form == Form.BY_OPTIONS && mayStore ? 1 : 0;
    set = SortedSets.read(call, 1 + destination);
    where = new AreaOptions(call, set);
  }

  static Handler handler(Form form, boolean mayStore) {
    return call -> new Search(call, form, mayStore).run();
  }

  private void run() {
    parse(new Options(call, 2 + destination));
    check();
    if (order == Order.AS_FOUND && count > 0 && !takesAny) {
      order = Order.NEAREST_FIRST;
    }
    Area area = where.area();
    try (Places found = new Places(call.database().keyspace().store())) {
      find(area, found);
      if (order != Order.AS_FOUND) {
        found.keepFirst(count == 0 ? Long.MAX_VALUE : count);
      }
      if (destination == 0) {
        call.reply().array(found.size());
        found.forEach(rank -> write(area, rank));
      } else {
        store(area, found);
      }
    }
  }

  private void parse(Options options) {
    if (form == Form.AROUND_COORDINATES) {
      where.takeCoordinates(options);
      where.takeRadius(options);
    } else if (form == Form.AROUND_MEMBER && set.size() > 0) {
      where.takeMember(options);
      where.takeRadius(options);
    } else if (form == Form.AROUND_MEMBER) {
      // Valkey does not look at the member, radius and unit when the key is absent.
      options.next();
      options.next();
      options.next();
    }
    while (options.hasNext()) {
      if (!takeResultOption(options)
          && !(mayStore && takeStoreOption(options))
          && !(form == Form.BY_OPTIONS && where.take(options))) {
        throw CommandException.syntax();
      }
    }
  }

  private boolean takeResultOption(Options options) {
    if (options.take("WITHCOORD")) {
      withCoordinates = true;
    } else if (options.take("WITHDIST")) {
      withDistance = true;
    } else if (options.take("WITHHASH")) {
      withHash = true;
    } else if (options.take("ASC")) {
      order = Order.NEAREST_FIRST;
    } else if (options.take("DESC")) {
      order = Order.FARTHEST_FIRST;
    } else if (options.take("ANY")) {
      takesAny = true;
    } else if (options.take("COUNT", 1)) {
      count = options.nextInteger();
      if (count <= 0) {
        throw new CommandException("ERR COUNT must be > 0");
      }
    } else {
      return false;
    }
    return true;
  }

  /** The older commands name their destination here. */
  private boolean takeStoreOption(Options options) {
    boolean named = form != Form.BY_OPTIONS;
    boolean distance = options.take("STOREDIST", named ? 1 : 0);
    if (!distance && !(named && options.take("STORE", 1))) {
      return false;
    }
    storesDistance = distance;
    destination = named ? options.next() : destination;
    return true;
  }

  private void check() {
    if (destination != 0 && details() > 0) {
      throw new CommandException(
          "ERR %s is not compatible with WITHDIST, WITHHASH and WITHCOORD options"
              .formatted(form == Form.BY_OPTIONS ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS"));
    }
    if (form == Form.BY_OPTIONS) {
      where.checkComplete();
    }
    if (takesAny && count == 0) {
      throw new CommandException("ERR the ANY argument requires COUNT argument");
    }
  }

  private void find(Area area, Places found) {
    long enough = takesAny ? count : Long.MAX_VALUE;
    for (Cell cell : Cover.of(area)) {
      Ranks ranks = cell.in(set);
      for (long rank = ranks.from(); rank < ranks.to() && found.size() < enough; rank++) {
        Point point = Point.ofScore(set.scoreAt(rank));
        if (area.contains(point)) {
          double meters = order == Order.AS_FOUND ? 0 : area.center().metersTo(point);
          found.add(rank, order == Order.FARTHEST_FIRST ? -meters : meters);
        }
      }
    }
  }

  private double metersTo(Area area, long rank) {
    return area.center().metersTo(Point.ofScore(set.scoreAt(rank)));
  }

  private void write(Area area, long rank) {
    Replies reply = call.reply();
    if (details() > 0) {
      reply.array(1 + details());
    }
    reply.bulk(set.memberAt(rank));
    if (withDistance) {
      reply.bulk(where.unit().format(metersTo(area, rank)));
    }
    if (withHash) {
      reply.integer((long) set.scoreAt(rank));
    }
    if (withCoordinates) {
      Point.ofScore(set.scoreAt(rank)).write(reply);
    }
  }

  /** The result is replicated as it is, because sines differ in their last bit between servers. */
  private void store(Area area, Places found) {
    Key key = call.key(destination);
    SortedSets.store(
        call,
        key,
        form == Form.BY_OPTIONS ? "geosearchstore" : "georadiusstore",
        result -> found.forEach(rank -> result.put(set.memberAt(rank), scoreToStore(area, rank))),
        () -> SortedSets.replicateContents(call, key));
  }

  private double scoreToStore(Area area, long rank) {
    return storesDistance ? where.unit().fromMeters(metersTo(area, rank)) : set.scoreAt(rank);
  }

  private int details() {
    return (withCoordinates ? 1 : 0) + (withDistance ? 1 : 0) + (withHash ? 1 : 0);
  }
}
