package io.baton.node.command.hash;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;

/** The arguments that name fields: every {@code step}th, from one position up to another. */
record Fields(int first, int end, int step) {
  static final Fields ONLY_ONE = new Fields(2, 3, 1);

  static final String WRONG_COUNT =
      "ERR numfields should be greater than 0 and match the provided number of fields";

  /** All that follow the key. */
  static Fields afterKey(Call call, int step) {
    return new Fields(2, call.count(), step);
  }

  /** Reads {@code key FIELDS count field ...}. Like Valkey, it does not look at the word FIELDS. */
  static Fields counted(Call call, String error) {
    return countedAt(call, 3, 1, error);
  }

  /**
   * The options in {@code option ... FIELDS count field ...}. Redis also takes options after the
   * fields, and passes them on there.
   */
  static Options options(Call call, int firstOption, int step) {
    int keyword = keywordFrom(call, firstOption);
    return call.isReplayed()
        ? new Options(call, firstOption)
            .around(keyword, afterOptions(call, firstOption, step).end())
        : new Options(call, firstOption, keyword);
  }

  /** The fields in the same. */
  static Fields afterOptions(Call call, int firstOption, int step) {
    int position = keywordFrom(call, firstOption) + 1;
    if (call.isReplayed()) {
      int count =
          (int) call.integer(position, 1, (call.count() - position - 1) / step, WRONG_COUNT);
      return new Fields(position + 1, position + 1 + count * step, step);
    }
    return countedAt(call, position, step, WRONG_COUNT);
  }

  int count() {
    return (end - first) / step;
  }

  private static int keywordFrom(Call call, int position) {
    for (int at = position; at < call.count() - 1; at++) {
      if (call.is(at, "FIELDS")) {
        return at;
      }
    }
    throw new CommandException(WRONG_COUNT);
  }

  private static Fields countedAt(Call call, int position, int step, String error) {
    long count = call.integer(position);
    int following = call.count() - position - 1;
    if (count <= 0 || following % step != 0 || count != following / step) {
      throw new CommandException(error);
    }
    return new Fields(position + 1, call.count(), step);
  }
}
