package io.baton.node.command.string;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Counters;
import io.baton.node.data.Event;
import io.baton.protocol.LongDouble;
import io.baton.store.Entry;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;

/** Arithmetic on strings that hold numbers. An absent key counts as zero. */
public final class CounterCommands {
  private final Counters counters = new Counters();

  public void addTo(Handlers handlers) {
    handlers
        .add("incr", call -> add(call, 1))
        .add("decr", call -> add(call, -1))
        .add("incrby", call -> add(call, call.integer(2)))
        .add("decrby", this::subtract)
        .add("increx", call -> BoundedIncrement.run(call, counters))
        .add("incrbyfloat", CounterCommands::addFloat);
  }

  private void subtract(Call call) {
    long amount = call.integer(2);
    if (amount == Long.MIN_VALUE) {
      throw new CommandException("ERR decrement would overflow");
    }
    add(call, -amount);
  }

  private void add(Call call, long amount) {
    Entry entry = call.database().find(call.key(1));
    long old = entry == null ? 0 : counters.parse(Strings.of(entry), Counters.NOT_AN_INTEGER);
    long sum = Counters.sum(old, amount);
    call.database()
        .keyspace()
        .setString(call.key(1), counters.format(sum), Strings.deadlineOf(entry));
    call.replicate();
    call.changed(call.key(1), Event.string("incrby"));
    call.reply().integer(sum);
  }

  /** The result is replicated, not the addition, which another machine might round differently. */
  private static void addFloat(Call call) {
    Entry entry = call.database().find(call.key(1));
    LongDouble old = entry == null ? LongDouble.ZERO : parseFloat(Strings.of(entry));
    Slice text = Counters.formatSum(old, parseFloat(call.arg(2)));
    call.database().keyspace().setString(call.key(1), text, Strings.deadlineOf(entry));
    call.replicateAs("SET").add(call.key(1)).add(text).add("KEEPTTL").emit();
    call.changed(call.key(1), Event.string("incrbyfloat"));
    call.reply().bulk(text);
  }

  private static LongDouble parseFloat(Bytes text) {
    return Counters.parseFloat(text, Counters.NOT_A_FLOAT);
  }
}
