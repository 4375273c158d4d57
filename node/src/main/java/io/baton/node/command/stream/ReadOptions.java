package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Wait;
import io.baton.node.command.Options;
import io.baton.store.ValueType;

/**
 * The arguments of XREAD and XREADGROUP.
 *
 * @param count the most entries to give from each stream, or 0 for all
 * @param groupPosition that of the group's name, which the consumer's follows; 0 for XREAD
 * @param minIdle that of the pending entries which are to be claimed, if it {@link #claims}
 */
record ReadOptions(
    int firstKey,
    int keyCount,
    long count,
    long timeoutMillis,
    int groupPosition,
    boolean noAck,
    long minIdle) {
  private static final long NO_CLAIM = -1;
  private static final long NO_WAIT = -1;

  static ReadOptions parse(Call call, boolean forGroup) {
    long count = 0;
    long timeout = NO_WAIT;
    int group = 0;
    boolean noAck = false;
    long minIdle = NO_CLAIM;
    Options options = new Options(call, 1);
    while (!options.take("STREAMS", 1)) {
      if (options.take("BLOCK", 1)) {
        timeout = Wait.millis(call, options.next());
      } else if (options.take("COUNT", 1)) {
        count = Math.max(options.nextInteger(), 0);
      } else if (options.take("GROUP", 2)) {
        requireGroup(forGroup, "GROUP");
        group = options.next();
        options.next();
      } else if (options.take("CLAIM", 1)) {
        requireGroup(forGroup, "CLAIM");
        minIdle =
            call.integer(options.next(), "ERR min-idle-time is not an integer or out of range");
        if (minIdle < 0) {
          throw new CommandException("ERR min-idle-time must be a positive integer");
        }
      } else if (options.take("NOACK")) {
        requireGroup(forGroup, "NOACK");
        noAck = true;
      } else {
        throw CommandException.syntax();
      }
    }
    int firstKey = options.next();
    if ((call.count() - firstKey) % 2 != 0) {
      throw new CommandException(
          "ERR Unbalanced '%s' list of streams: for each stream key an ID or '%s' must be specified."
              .formatted(forGroup ? "xreadgroup" : "xread", forGroup ? ">" : "$"));
    }
    if (forGroup && group == 0) {
      throw new CommandException("ERR Missing GROUP option for XREADGROUP");
    }
    return new ReadOptions(
        firstKey, (call.count() - firstKey) / 2, count, timeout, group, noAck, minIdle);
  }

  int endOfKeys() {
    return firstKey + keyCount;
  }

  int idPosition(int keyPosition) {
    return keyPosition + keyCount;
  }

  boolean claims() {
    return minIdle != NO_CLAIM;
  }

  boolean waits() {
    return timeoutMillis != NO_WAIT;
  }

  /** A group's reader also wakes to learn that its stream is gone. */
  Wait toWait(long retryMillis) {
    return new Wait(
        ValueType.STREAM, firstKey, keyCount, timeoutMillis, groupPosition != 0, retryMillis);
  }

  private static void requireGroup(boolean forGroup, String option) {
    if (!forGroup) {
      throw new CommandException(
          "ERR The %s option is only supported by XREADGROUP. You called XREAD instead."
              .formatted(option));
    }
  }
}
