package io.baton.node.command.bitmap;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.command.Typed;
import io.baton.protocol.Numbers;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of BITFIELD or BITFIELD_RO. */
final class BitField {
  private static final Pattern TYPE = Pattern.compile("([iu])([1-9]\\d?)");

  /** A step and its result take about three times this. */
  private static final int BYTES_PER_ARGUMENT = 32;

  private final Call call;
  private final long maxBytes;
  private final List<Step> steps = new ArrayList<>();
  private boolean changed;

  private enum Action {
    GET,
    SET,
    INCRBY
  }

  private enum Overflow {
    WRAP,
    SAT,
    FAIL
  }

  private record Type(boolean signed, int width) {
    long max() {
      return (1L << (signed ? width - 1 : width)) - 1;
    }

    long min() {
      return signed ? -max() - 1 : 0;
    }

    long wrap(long number) {
      int spare = Long.SIZE - width;
      return signed ? (number << spare) >> spare : (number << spare) >>> spare;
    }
  }

  private record Step(Action action, Type type, long offset, long operand, Overflow overflow) {}

  BitField(Call call, long maxBytes) {
    this.call = call;
    this.maxBytes = maxBytes;
  }

  void run(boolean readOnly) {
    parse();
    long bytesWritten =
        steps.stream()
            .filter(step -> step.action != Action.GET)
            .mapToLong(step -> Math.ceilDiv(step.offset + step.type.width, 8))
            .max()
            .orElse(0);
    if (bytesWritten == 0) {
      Typed.read(call, 1, ValueType.STRING);
    } else if (readOnly) {
      throw new CommandException("ERR BITFIELD_RO only supports the GET subcommand");
    } else {
      Bits.checkOffset(8 * bytesWritten - 1, maxBytes);
      call.reserveMemoryToFinish();
      growTo((int) bytesWritten);
    }
    List<OptionalLong> results = steps.stream().map(this::apply).toList();
    if (changed) {
      call.replicate();
      call.changed(call.key(1), BitmapCommands.SETBIT);
    }
    call.reply().array(results.size());
    results.forEach(result -> result.ifPresentOrElse(call.reply()::integer, call.reply()::nil));
  }

  private void parse() {
    call.requireHeapPerArgument(BYTES_PER_ARGUMENT);
    Options options = new Options(call, 2);
    Overflow overflow = Overflow.WRAP;
    while (options.hasNext()) {
      if (options.take("OVERFLOW", 1)) {
        overflow = parseOverflow(options);
        continue;
      }
      Action action = parseAction(options);
      Type type = parseType(options.nextText());
      long offset = parseOffset(options.next(), type);
      steps.add(
          new Step(
              action, type, offset, action == Action.GET ? 0 : options.nextInteger(), overflow));
    }
  }

  private static Action parseAction(Options options) {
    for (Action action : Action.values()) {
      if (options.take(action.name(), action == Action.GET ? 2 : 3)) {
        return action;
      }
    }
    throw CommandException.syntax();
  }

  private static Overflow parseOverflow(Options options) {
    for (Overflow overflow : Overflow.values()) {
      if (options.take(overflow.name())) {
        return overflow;
      }
    }
    throw new CommandException("ERR Invalid OVERFLOW type specified");
  }

  private static Type parseType(String text) {
    Matcher matcher = TYPE.matcher(text);
    if (matcher.matches()) {
      Type type = new Type(matcher.group(1).equals("i"), Integer.parseInt(matcher.group(2)));
      if (type.width <= (type.signed ? Long.SIZE : Long.SIZE - 1)) {
        return type;
      }
    }
    throw new CommandException(
        "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but"
            + " i64 is.");
  }

  /** After a {@code #}, the offset counts fields of this type instead of bits. */
  private long parseOffset(int position, Type type) {
    Slice text = call.arg(position);
    int mark = text.length() > 0 && text.array()[text.offset()] == '#' ? 1 : 0;
    try {
      long number = Numbers.parseLong(text.array(), text.offset() + mark, text.length() - mark);
      return Bits.checkOffset(Math.multiplyExact(number, mark == 1 ? type.width : 1), maxBytes);
    } catch (NumberFormatException | ArithmeticException e) {
      throw new CommandException(Bits.BAD_OFFSET);
    }
  }

  /** The string grows for every write, also for one that then fails on overflow. */
  private void growTo(int length) {
    if (Bits.valueOf(Typed.findToWrite(call, 1, ValueType.STRING)).length() < length) {
      call.database().keyspace().writeString(call.key(1), length - 1, Slice.of(new byte[1]));
      changed = true;
    }
  }

  private OptionalLong apply(Step step) {
    Bytes value = Bits.valueOf(call.database().find(call.key(1)));
    long old = step.type.wrap(Bits.get(value, step.offset, step.type.width));
    if (step.action == Action.GET) {
      return OptionalLong.of(old);
    }
    OptionalLong next = next(step, step.action == Action.SET ? 0 : old);
    if (next.isPresent() && next.getAsLong() != old) {
      Bits.put(call, value, step.offset, step.type.width, next.getAsLong());
      changed = true;
    }
    return step.action == Action.SET && next.isPresent() ? OptionalLong.of(old) : next;
  }

  private static OptionalLong next(Step step, long base) {
    Type type = step.type;
    long sum = base + step.operand;
    boolean wrappedLong = ((base ^ sum) & (step.operand ^ sum)) < 0;
    if (!wrappedLong && sum >= type.min() && sum <= type.max()) {
      return OptionalLong.of(sum);
    }
    // An unsigned SET reads a negative operand as a huge one.
    boolean above = step.operand > 0 || (step.action == Action.SET && !type.signed);
    return switch (step.overflow) {
      case WRAP -> OptionalLong.of(type.wrap(sum));
      case SAT -> OptionalLong.of(above ? type.max() : type.min());
      case FAIL -> OptionalLong.empty();
    };
  }
}
