package io.baton.node.command.hash;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Counters;
import io.baton.node.data.Event;
import io.baton.protocol.LongDouble;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;

/** Arithmetic on fields that hold numbers. An absent field counts as zero. */
public final class HashCounterCommands {
  private static final Event ADDED = Event.hash("hincrby");
  private static final Event ADDED_FLOAT = Event.hash("hincrbyfloat");

  private final Counters counters = new Counters();

  public void addTo(Handlers handlers) {
    handlers.add("hincrby", this::add).add("hincrbyfloat", HashCounterCommands::addFloat);
  }

  private void add(Call call) {
    long amount = call.integer(3);
    HashValue hash = Hashes.edit(call, Fields.ONLY_ONE);
    Element field = hash.find(call.arg(2));
    long old =
        field == null ? 0 : counters.parse(field.value(), "ERR hash value is not an integer");
    long sum = Counters.sum(old, amount);
    write(call, hash, counters.format(sum), Hashes.deadlineOf(field), ADDED);
    call.reply().integer(sum);
  }

  private static void addFloat(Call call) {
    LongDouble amount = Counters.parseFloat(call.arg(3), Counters.NOT_A_FLOAT);
    if (!amount.isFinite()) {
      throw new CommandException("ERR value is NaN or Infinity");
    }
    HashValue hash = Hashes.edit(call, Fields.ONLY_ONE);
    Element field = hash.find(call.arg(2));
    LongDouble old =
        field == null
            ? LongDouble.ZERO
            : Counters.parseFloat(field.value(), "ERR hash value is not a float");
    Slice text = Counters.formatSum(old, amount);
    write(call, hash, text, Hashes.deadlineOf(field), ADDED_FLOAT);
    call.reply().bulk(text);
  }

  /** The result is replicated, so a replica's clock and rounding do not matter. */
  private static void write(Call call, HashValue hash, Slice value, long deadline, Event event) {
    try (hash) {
      hash.put(call.arg(2), value, deadline);
    }
    Hashes.replicateSet(call, deadline, 1).add(call.arg(2)).add(value).emit();
    call.changed(call.key(1), event);
  }
}
