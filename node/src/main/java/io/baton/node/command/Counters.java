package io.baton.node.command;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.CommandException;
import io.baton.protocol.LongDouble;
import io.baton.protocol.Numbers;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;

/** Arithmetic on stored text, with the errors that the counting commands share. */
public final class Counters {
  public static final String NOT_AN_INTEGER = CommandException.NOT_AN_INTEGER;
  public static final String NOT_A_FLOAT = "ERR value is not a valid float";

  private final byte[] digits = new byte[Numbers.MAX_LONG_LENGTH];
  private final Slice digitsView = new Slice();

  public long parse(Bytes text, String error) {
    if (text.length() > digits.length) {
      throw new CommandException(error);
    }
    text.copyTo(0, digits, 0, text.length());
    try {
      return Numbers.parseLong(digits, 0, text.length());
    } catch (NumberFormatException e) {
      throw new CommandException(error);
    }
  }

  /** The text is valid until the next call. */
  public Slice format(long number) {
    return digitsView.set(digits, 0, Numbers.format(number, digits, 0));
  }

  public static long sum(long number, long amount) {
    try {
      return Math.addExact(number, amount);
    } catch (ArithmeticException e) {
      throw new CommandException("ERR increment or decrement would overflow");
    }
  }

  public static LongDouble parseFloat(Bytes text, String error) {
    if (text.length() > LongDouble.MAX_TEXT_LENGTH) {
      throw new CommandException(error);
    }
    try {
      return LongDouble.parse(new String(text.toArray(), US_ASCII));
    } catch (NumberFormatException e) {
      throw new CommandException(error);
    }
  }

  public static Slice formatSum(LongDouble number, LongDouble amount) {
    LongDouble sum = number.plus(amount);
    if (!sum.isFinite()) {
      throw new CommandException("ERR increment would produce NaN or Infinity");
    }
    return Slice.of(sum.format().getBytes(US_ASCII));
  }
}
