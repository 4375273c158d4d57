package io.baton.node.command.sortedset;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.node.command.Ranks;
import io.baton.node.command.sortedset.Combination.Aggregate;
import io.baton.node.command.sortedset.Combination.Input;
import io.baton.store.Draft;
import io.baton.store.sortedset.SortedSetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Unions, intersections and differences, answered or stored. */
public final class CombinationCommands {
  private static final int INPUT_BYTES = 320;

  private enum Operation {
    UNION,
    INTER,
    DIFF;

    void fill(Combination combination, SortedSetValue result) {
      switch (this) {
        case UNION -> combination.union(result);
        case INTER -> combination.intersection(result);
        case DIFF -> combination.difference(result);
      }
    }
  }

  private record Query(Combination combination, boolean withScores) {}

  private CombinationCommands() {}

  public static void addTo(Handlers handlers) {
    for (Operation operation : Operation.values()) {
      String name = "z" + operation.name().toLowerCase(Locale.ROOT);
      handlers
          .add(name, call -> answer(call, operation))
          .add(name + "store", call -> store(call, operation, name + "store"));
    }
    handlers.add("zintercard", CombinationCommands::countIntersection);
  }

  private static void answer(Call call, Operation operation) {
    Query query = parse(call, operation, false);
    try (Draft draft = new Draft(call.database().keyspace().store());
        SortedSetValue result = SortedSetValue.edit(draft.keyspace(), draft.key())) {
      result.unpack();
      operation.fill(query.combination(), result);
      ReplyShape.usual(call.reply(), query.withScores())
          .writeAll(call.reply(), result, Ranks.of(0, result.size()), false);
    }
  }

  private static void store(Call call, Operation operation, String event) {
    Combination combination = parse(call, operation, true).combination();
    // Valkey lacks COUNT.
    Runnable replicate =
        combination.aggregate() == Aggregate.COUNT
            ? () -> SortedSets.replicateContents(call, call.key(1))
            : call::replicate;
    SortedSets.store(
        call, call.key(1), event, result -> operation.fill(combination, result), replicate);
  }

  private static void countIntersection(Call call) {
    List<Input> inputs = inputs(call, 1);
    long limit = 0;
    Options options = new Options(call, 2 + inputs.size());
    while (options.take("LIMIT", 1)) {
      limit = call.integer(options.next(), 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
    }
    options.end();
    Combination combination =
        new Combination(call.database().keyspace().store(), inputs, Aggregate.SUM);
    call.reply().integer(combination.countIntersection(limit == 0 ? Long.MAX_VALUE : limit));
  }

  private static Query parse(Call call, Operation operation, boolean stores) {
    int position = stores ? 2 : 1;
    List<Input> inputs = inputs(call, position);
    Aggregate aggregate = Aggregate.SUM;
    boolean withScores = false;
    Options options = new Options(call, position + 1 + inputs.size());
    while (options.hasNext()) {
      if (operation != Operation.DIFF && options.take("WEIGHTS", inputs.size())) {
        inputs.replaceAll(
            input ->
                new Input(
                    input.source(),
                    SortedSets.number(call, options.next(), "ERR weight value is not a float")));
      } else if (operation != Operation.DIFF && options.take("AGGREGATE", 1)) {
        aggregate = takeAggregate(options);
      } else if (!stores && options.take("WITHSCORES")) {
        withScores = true;
      } else {
        throw CommandException.syntax();
      }
    }
    return new Query(
        new Combination(call.database().keyspace().store(), inputs, aggregate), withScores);
  }

  /** The keys that follow their number, each with the weight 1. */
  private static List<Input> inputs(Call call, int position) {
    long count = call.integer(position);
    if (count < 1) {
      throw new CommandException(
          "ERR at least 1 input key is needed for '%s' command"
              .formatted(call.text(0).toLowerCase(Locale.ROOT)));
    }
    if (count >= call.count() - position) {
      throw CommandException.syntax();
    }
    call.requireHeapPerArgument(INPUT_BYTES);
    List<Input> inputs = new ArrayList<>();
    for (int i = 1; i <= count; i++) {
      inputs.add(new Input(Source.read(call, position + i), 1));
    }
    return inputs;
  }

  private static Aggregate takeAggregate(Options options) {
    for (Aggregate aggregate : Aggregate.values()) {
      if (options.take(aggregate.name())) {
        return aggregate;
      }
    }
    throw CommandException.syntax();
  }
}
