package io.baton.node.command.sortedset;

import static io.baton.store.ValueType.SORTED_SET;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Typed;
import io.baton.node.data.Event;
import io.baton.protocol.Doubles;
import io.baton.store.Draft;
import io.baton.store.Key;
import io.baton.store.bytes.Slice;
import io.baton.store.sortedset.SortedSetValue;
import java.util.function.Consumer;

/** Takes arguments as sorted sets and as scores. An absent key is an empty set. */
public final class SortedSets {
  private SortedSets() {}

  public static SortedSetValue read(Call call, int position) {
    return SortedSetValue.of(
        call.database().keyspace().store(), Typed.read(call, position, SORTED_SET));
  }

  public static SortedSetValue edit(Call call, int position) {
    Typed.findToWrite(call, position, SORTED_SET);
    return editFound(call, position);
  }

  public static double number(Call call, int position) {
    return number(call, position, "ERR value is not a valid float");
  }

  public static double number(Call call, int position, String error) {
    Slice text = call.arg(position);
    double number = Doubles.parse(text.array(), text.offset(), text.length());
    if (Double.isNaN(number)) {
      throw new CommandException(error);
    }
    return number;
  }

  /**
   * Builds a set aside, puts it in the place of whatever a key holds, and replies with its size.
   */
  public static void store(
      Call call, Key key, String event, Consumer<SortedSetValue> fill, Runnable replicate) {
    try (Draft draft = new Draft(call.database().keyspace().store())) {
      long size;
      try (SortedSetValue result = SortedSetValue.edit(draft.keyspace(), draft.key())) {
        fill.accept(result);
        size = result.size();
      }
      KeyWrites.replace(call, key, draft, Event.sortedSet(event), replicate);
      call.reply().integer(size);
    }
  }

  /**
   * Replicates a stored result by its members, where another server might not work it out alike.
   */
  public static void replicateContents(Call call, Key key) {
    SortedSetValue stored = SortedSetValue.of(requireNonNull(call.database().keyspace().find(key)));
    KeyWrites.replicateContents(
        call,
        key,
        "ZADD",
        stored.size(),
        (effect, rank) ->
            effect.add(Doubles.format(stored.scoreAt(rank))).add(stored.memberAt(rank)));
  }

  /** For a key that {@link Typed#findToWrite} has looked up already. */
  static SortedSetValue editFound(Call call, int position) {
    call.reserveMemory();
    return SortedSetValue.edit(call.database().keyspace(), call.key(position));
  }
}
