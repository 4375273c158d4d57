package io.baton.node.command.string;

import static io.baton.store.Keyspace.NO_DEADLINE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Counters;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.command.TimeForm;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.protocol.LongDouble;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** One run of INCREX. A sum beyond the bounds changes nothing, unless it may stop at the bound. */
final class BoundedIncrement {
  private static final int ABSENT = 0;

  private final Call call;
  private final Counters counters;
  private boolean floating;
  private long integerAmount = 1;
  private LongDouble floatAmount = LongDouble.ZERO;
  private boolean hasAmount;
  private int lowerPosition = ABSENT;
  private int upperPosition = ABSENT;
  private boolean saturates;
  private long deadline = NO_DEADLINE;
  private boolean persists;
  private boolean keepsOldDeadline;

  private BoundedIncrement(Call call, Counters counters) {
    this.call = call;
    this.counters = counters;
  }

  static void run(Call call, Counters counters) {
    BoundedIncrement increment = new BoundedIncrement(call, counters);
    for (Options options = new Options(call, 2); options.hasNext(); ) {
      increment.take(options);
    }
    if (increment.floating) {
      increment.addFloat();
    } else {
      increment.addInteger();
    }
  }

  private void take(Options options) {
    if (!hasAmount && options.take("BYINT", 1)) {
      hasAmount = true;
      integerAmount = integer(options.next(), "Increment");
    } else if (!hasAmount && options.take("BYFLOAT", 1)) {
      hasAmount = true;
      floating = true;
      floatAmount = decimal(options.next(), "Increment");
      refuseIf(!floatAmount.isFinite(), "BYFLOAT increment cannot be Infinity");
    } else if (lowerPosition == ABSENT && options.take("LBOUND", 1)) {
      lowerPosition = options.next();
    } else if (upperPosition == ABSENT && options.take("UBOUND", 1)) {
      upperPosition = options.next();
    } else if (!saturates && options.take("SATURATE")) {
      saturates = true;
    } else if (!keepsOldDeadline && !persists && options.take("ENX")) {
      keepsOldDeadline = true;
    } else if (deadline != NO_DEADLINE || persists) {
      throw CommandException.syntax();
    } else if (!keepsOldDeadline && options.take("PERSIST")) {
      persists = true;
    } else {
      deadline = takeDeadline(options);
    }
  }

  private long takeDeadline(Options options) {
    for (TimeForm form : TimeForm.values()) {
      if (options.take(form.name(), 1)) {
        return form.readPositive(call, options.next());
      }
    }
    throw CommandException.syntax();
  }

  private void addInteger() {
    long lower = lowerPosition == ABSENT ? Long.MIN_VALUE : integer(lowerPosition, "LBOUND");
    long upper = upperPosition == ABSENT ? Long.MAX_VALUE : integer(upperPosition, "UBOUND");
    Entry entry = checkAndFind(lower <= upper);
    long old = entry == null ? 0 : counters.parse(Strings.of(entry), Counters.NOT_AN_INTEGER);
    long sum = old + integerAmount;
    boolean wrapped = (sum < old) != (integerAmount < 0);
    long bounded = wrapped ? (integerAmount < 0 ? lower : upper) : Math.clamp(sum, lower, upper);
    boolean writes = saturates || (!wrapped && bounded == sum);
    long result = writes ? bounded : old;
    long applied = result - old;
    refuseIf((applied < 0) != (result < old), "applied increment would overflow");
    if (writes) {
      write(entry, counters.format(result), "incrby");
    }
    call.reply().array(2);
    call.reply().integer(result);
    call.reply().integer(applied);
  }

  private void addFloat() {
    LongDouble least = LongDouble.MAX.negated();
    LongDouble lower = lowerPosition == ABSENT ? least : decimal(lowerPosition, "LBOUND");
    LongDouble upper = upperPosition == ABSENT ? LongDouble.MAX : decimal(upperPosition, "UBOUND");
    Entry entry = checkAndFind(lower.compareTo(upper) <= 0);
    LongDouble old =
        entry == null
            ? LongDouble.ZERO
            : Counters.parseFloat(Strings.of(entry), Counters.NOT_A_FLOAT);
    refuseIf(!old.isFinite(), "value cannot be Infinity");
    LongDouble sum = old.plus(floatAmount);
    boolean below = sum.compareTo(lower) < 0;
    boolean above = sum.compareTo(upper) > 0;
    boolean writes = saturates || (sum.isFinite() && !below && !above);
    LongDouble result = !writes ? old : below ? lower : above ? upper : sum;
    LongDouble applied = result.plus(old.negated());
    refuseIf(!applied.isFinite(), "applied increment would be Infinity");
    String text = result.format();
    if (writes) {
      write(entry, Slice.of(text.getBytes(US_ASCII)), "incrbyfloat");
    }
    call.reply().array(2);
    call.reply().decimal(text);
    call.reply().decimal(applied.format());
  }

  private @Nullable Entry checkAndFind(boolean boundsAreInOrder) {
    refuseIf(!boundsAreInOrder, "LBOUND can't be greater than UBOUND");
    refuseIf(keepsOldDeadline && deadline == NO_DEADLINE, "ENX flag requires an expiration");
    return call.database().find(call.key(1));
  }

  /** The result is replicated as a SET, which any server takes. */
  private void write(@Nullable Entry entry, Slice text, String event) {
    Key key = call.key(1);
    long before = Strings.deadlineOf(entry);
    boolean expires = deadline != NO_DEADLINE && !(keepsOldDeadline && before != NO_DEADLINE);
    if (expires && call.database().isPast(deadline)) {
      KeyWrites.delete(call, key);
      return;
    }
    call.database().keyspace().setString(key, text, expires || persists ? deadline : before);
    Propagation.Builder effect = call.replicateAs("SET").add(key).add(text);
    if (expires) {
      effect.add("PXAT").add(deadline);
    } else if (!persists) {
      effect.add("KEEPTTL");
    }
    effect.emit();
    call.changed(key, Event.string(event));
    if (expires) {
      call.changed(key, Event.EXPIRE);
    } else if (persists && before != NO_DEADLINE) {
      call.changed(key, Event.generic("persist"));
    }
  }

  private long integer(int position, String what) {
    return call.integer(position, "ERR " + what + " is not an integer or out of range");
  }

  private LongDouble decimal(int position, String what) {
    return Counters.parseFloat(call.arg(position), "ERR " + what + " is not a valid float");
  }

  private static void refuseIf(boolean wrong, String reason) {
    if (wrong) {
      throw new CommandException("ERR " + reason);
    }
  }
}
