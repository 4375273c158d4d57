package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import java.util.Locale;

/** The ways in which commands write a deadline, each named as SET's option for it. */
public enum TimeForm {
  EX(1000, true),
  PX(1, true),
  EXAT(1000, false),
  PXAT(1, false);

  private final int unitMillis;
  private final boolean fromNow;

  TimeForm(int unitMillis, boolean fromNow) {
    this.unitMillis = unitMillis;
    this.fromNow = fromNow;
  }

  /** The Unix time in milliseconds that an amount stands for. */
  public long toDeadline(Call call, long amount) {
    try {
      return Math.addExact(Math.multiplyExact(amount, unitMillis), fromNow ? call.now() : 0);
    } catch (ArithmeticException e) {
      throw invalid(call);
    }
  }

  /** The deadline that an argument stands for, which must be above zero. */
  public long readPositive(Call call, int position) {
    long amount = call.integer(position);
    if (amount <= 0) {
      throw invalid(call);
    }
    return toDeadline(call, amount);
  }

  /** The same, where zero is allowed too. */
  public long readNonNegative(Call call, int position) {
    long amount = call.integer(position);
    if (amount < 0) {
      throw invalid(call);
    }
    return toDeadline(call, amount);
  }

  /** The nearest amount that stands for a deadline which has not passed. */
  public long fromDeadline(Call call, long deadline) {
    long millis = fromNow ? deadline - call.now() : deadline;
    return Long.divideUnsigned(millis + unitMillis / 2, unitMillis);
  }

  private static CommandException invalid(Call call) {
    String name = call.text(0).toLowerCase(Locale.ROOT);
    return new CommandException("ERR invalid expire time in '" + name + "' command");
  }
}
