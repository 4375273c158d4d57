package io.baton.node.command.set;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.command.element.Matches;
import io.baton.node.data.Event;
import io.baton.store.Draft;
import io.baton.store.Store;
import io.baton.store.hash.SetValue;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Intersections, unions and differences, answered or stored. */
public final class SetAlgebraCommands {
  private static final int OPEN_SET_BYTES = 256;

  private SetAlgebraCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("sinter", call -> write(call, intersection(call, 1)))
        .add("sdiff", call -> withDifference(call, 1, rest -> write(call, rest)))
        .add("sunion", SetAlgebraCommands::union)
        .add("sinterstore", call -> build(call, "sinterstore", intersection(call, 2)::addTo))
        .add(
            "sdiffstore",
            call -> withDifference(call, 2, rest -> build(call, "sdiffstore", rest::addTo)))
        .add("sunionstore", SetAlgebraCommands::storeUnion)
        .add("sintercard", SetAlgebraCommands::countIntersection);
  }

  private static Subset intersection(Call call, int firstKey) {
    return Subset.intersection(read(call, firstKey, call.count()));
  }

  private static void withDifference(Call call, int firstKey, Consumer<Subset> user) {
    Subset.withDifference(read(call, firstKey, call.count()), storeOf(call), user);
  }

  private static void union(Call call) {
    List<SetValue> sets = read(call, 1, call.count());
    try (Draft draft = new Draft(storeOf(call));
        SetValue union = SetValue.edit(draft.keyspace(), draft.key())) {
      Sets.addAll(sets, union);
      Sets.writeAll(call.reply(), union);
    }
  }

  private static void storeUnion(Call call) {
    List<SetValue> sets = read(call, 2, call.count());
    build(call, "sunionstore", union -> Sets.addAll(sets, union));
  }

  private static void countIntersection(Call call) {
    long keys = call.integer(1, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
    if (keys > call.count() - 2) {
      throw new CommandException("ERR Number of keys can't be greater than number of args");
    }
    int end = 2 + (int) keys;
    long limit = 0;
    Options options = new Options(call, end);
    while (options.take("LIMIT", 1)) {
      limit = call.integer(options.next(), 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
    }
    options.end();
    List<SetValue> sets = read(call, 2, end);
    call.reply().integer(Subset.intersection(sets).count(limit == 0 ? Long.MAX_VALUE : limit));
  }

  private static void write(Call call, Subset subset) {
    try (Matches matches = new Matches(storeOf(call))) {
      subset.source().forEach(member -> matches.note(subset.keeps(member.name())));
      call.reply().set(matches.count());
      if (matches.count() > 0) {
        subset.source().forEach(matches.filter(member -> call.reply().bulk(member.name())));
      }
    }
  }

  /** The result is built aside, since the destination may be one of the sources. */
  private static void build(Call call, String event, Consumer<SetValue> fill) {
    try (Draft draft = new Draft(storeOf(call))) {
      long size;
      try (SetValue result = SetValue.edit(draft.keyspace(), draft.key())) {
        fill.accept(result);
        size = result.size();
      }
      KeyWrites.replace(call, call.key(1), draft, Event.set(event), call::replicate);
      call.reply().integer(size);
    }
  }

  private static List<SetValue> read(Call call, int from, int to) {
    call.requireHeapPerArgument(OPEN_SET_BYTES);
    return IntStream.range(from, to).mapToObj(position -> Sets.read(call, position)).toList();
  }

  private static Store storeOf(Call call) {
    return call.database().keyspace().store();
  }
}
