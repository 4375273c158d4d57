package io.baton.node.command;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.CommandException;

/** NX, XX, GT and LT: when a key or a field takes a new deadline. */
public record DeadlineConditions(boolean hasNone, boolean hasOne, boolean later, boolean earlier) {
  public static DeadlineConditions parse(Options options) {
    boolean hasNone = false;
    boolean hasOne = false;
    boolean later = false;
    boolean earlier = false;
    while (options.hasNext()) {
      if (options.take("NX")) {
        hasNone = true;
      } else if (options.take("XX")) {
        hasOne = true;
      } else if (options.take("GT")) {
        later = true;
      } else if (options.take("LT")) {
        earlier = true;
      } else {
        throw new CommandException("ERR Unsupported option " + options.nextText());
      }
    }
    if (hasNone && (hasOne || later || earlier)) {
      throw new CommandException(
          "ERR NX and XX, GT or LT options at the same time are not compatible");
    }
    if (later && earlier) {
      throw new CommandException("ERR GT and LT options at the same time are not compatible");
    }
    return new DeadlineConditions(hasNone, hasOne, later, earlier);
  }

  /** No deadline counts as later than any. */
  public boolean allow(long current, long wanted) {
    if (current == NO_DEADLINE) {
      return !hasOne && !later;
    }
    return !hasNone && (!later || wanted > current) && (!earlier || wanted < current);
  }
}
