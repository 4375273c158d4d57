package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.store.ValueType;

/**
 * The arguments that LMPOP, ZMPOP and their blocking forms share: {@code numkeys key [key ...] end
 * [COUNT count]}.
 *
 * @param secondEnd whether the second of the two words for an end was given
 */
public record MultiPop(int firstKey, int keyCount, boolean secondEnd, long count) {
  public static MultiPop parse(Call call, int position, String firstEnd, String secondEnd) {
    long keys = call.integer(position, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
    if (keys >= call.count() - position - 1) {
      throw CommandException.syntax();
    }
    Options options = new Options(call, position + 1 + (int) keys);
    boolean second = options.take(secondEnd);
    if (!second && !options.take(firstEnd)) {
      throw CommandException.syntax();
    }
    long count =
        options.take("COUNT", 1)
            ? call.integer(options.next(), 1, Long.MAX_VALUE, "ERR count should be greater than 0")
            : 1;
    options.end();
    return new MultiPop(position + 1, (int) keys, second, count);
  }

  /** The position of the first of some keys that exists, or 0. Another type there is an error. */
  public static int firstPresent(Call call, int firstKey, int keyCount, ValueType type) {
    for (int position = firstKey; position < firstKey + keyCount; position++) {
      if (Typed.findToWrite(call, position, type) != null) {
        return position;
      }
    }
    return 0;
  }
}
