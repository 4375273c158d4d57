package io.baton.node.command.string;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.command.Call;
import io.baton.node.command.CommandException;
import io.baton.node.command.Handlers;
import io.baton.node.data.Event;
import io.baton.protocol.LongDouble;
import io.baton.protocol.Numbers;
import io.baton.store.Bytes;
import io.baton.store.Entry;
import io.baton.store.Slice;

/** Arithmetic on strings that hold numbers. An absent key counts as zero. */
public final class CounterCommands {
  private final byte[] digits = new byte[Numbers.MAX_LONG_LENGTH];
  private final Slice digitsView = new Slice();

  public void addTo(Handlers handlers) {
    handlers
        .add("incr", call -> add(call, 1))
        .add("decr", call -> add(call, -1))
        .add("incrby", call -> add(call, call.integer(2)))
        .add("decrby", this::subtract)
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
    long sum;
    try {
      sum = Math.addExact(entry == null ? 0 : parseInteger(Strings.of(entry)), amount);
    } catch (ArithmeticException e) {
      throw new CommandException("ERR increment or decrement would overflow");
    }
    digitsView.set(digits, 0, Numbers.format(sum, digits, 0));
    call.database().keyspace().setString(call.key(1), digitsView, Strings.deadlineOf(entry));
    call.replicate();
    call.changed(call.key(1), Event.string("incrby"));
    call.reply().integer(sum);
  }

  /** The result is replicated, not the addition, which another machine might round differently. */
  private static void addFloat(Call call) {
    Entry entry = call.database().find(call.key(1));
    LongDouble old = entry == null ? LongDouble.ZERO : parseFloat(Strings.of(entry));
    LongDouble sum = old.plus(parseFloat(call.arg(2)));
    if (!sum.isFinite()) {
      throw new CommandException("ERR increment would produce NaN or Infinity");
    }
    Slice text = Slice.of(sum.format().getBytes(US_ASCII));
    call.database().keyspace().setString(call.key(1), text, Strings.deadlineOf(entry));
    call.replicateAs("SET").add(call.key(1)).add(text).add("KEEPTTL").emit();
    call.changed(call.key(1), Event.string("incrbyfloat"));
    call.reply().bulk(text);
  }

  private long parseInteger(Bytes value) {
    if (value.length() > digits.length) {
      throw CommandException.notAnInteger();
    }
    value.copyTo(0, digits, 0, value.length());
    try {
      return Numbers.parseLong(digits, 0, value.length());
    } catch (NumberFormatException e) {
      throw CommandException.notAnInteger();
    }
  }

  private static LongDouble parseFloat(Bytes value) {
    if (value.length() > LongDouble.MAX_TEXT_LENGTH) {
      throw notAFloat();
    }
    try {
      return LongDouble.parse(new String(value.toArray(), US_ASCII));
    } catch (NumberFormatException e) {
      throw notAFloat();
    }
  }

  private static CommandException notAFloat() {
    return new CommandException("ERR value is not a valid float");
  }
}
