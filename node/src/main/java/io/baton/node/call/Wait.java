package io.baton.node.call;

import io.baton.protocol.Doubles;
import io.baton.store.ValueType;
import io.baton.store.bytes.Slice;
import java.util.regex.Pattern;

/**
 * What a blocking command waits for: that one of a run of its keys holds a value of this type.
 *
 * @param timeoutMillis 0 waits for ever
 * @param endsWithKey whether to run the command again also when a key is removed or changes type
 * @param retryMillis after how long to run it again though no key has changed, or 0
 */
public record Wait(
    ValueType type,
    int firstKey,
    int keyCount,
    long timeoutMillis,
    boolean endsWithKey,
    long retryMillis) {

  private static final Pattern HEXADECIMAL = Pattern.compile("[+-]?0[xX]\\p{XDigit}++");

  public static Wait forKeys(ValueType type, int firstKey, int keyCount, long timeoutMillis) {
    return new Wait(type, firstKey, keyCount, timeoutMillis, false, 0);
  }

  /** Reads a timeout in whole milliseconds. */
  public static long millis(Call call, int position) {
    return checked(call, call.integer(position, "ERR timeout is not an integer or out of range"));
  }

  /** Reads a timeout in seconds, which may have a fraction. */
  public static long seconds(Call call, int position) {
    Slice text = call.arg(position);
    double seconds = Doubles.parseRounding(text.array(), text.offset(), text.length());
    if (Double.isNaN(seconds) && HEXADECIMAL.matcher(call.text(position)).matches()) {
      seconds = Double.parseDouble(call.text(position) + "p0");
    }
    if (Double.isNaN(seconds)) {
      throw new CommandException("ERR timeout is not a float or out of range");
    }
    return checked(call, (long) Math.ceil(1000 * seconds));
  }

  private static long checked(Call call, long millis) {
    if (millis < 0) {
      throw new CommandException("ERR timeout is negative");
    }
    if (millis > Long.MAX_VALUE - call.now()) {
      throw new CommandException("ERR timeout is out of range");
    }
    return millis;
  }
}
