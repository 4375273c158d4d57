package io.baton.node.command.sort;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.command.Ranks;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The options of SORT.
 *
 * @param count how many elements to take at most; if negative, all
 * @param gets what to give for each element: at least one pattern
 * @param destination the position of the key to store in, or 0
 */
record SortOptions(
    @Nullable KeyPattern by,
    boolean unsorted,
    boolean alpha,
    boolean descending,
    long offset,
    long count,
    List<KeyPattern> gets,
    int destination) {
  static SortOptions parse(Call call, boolean mayStore, boolean clustered) {
    KeyPattern by = null;
    boolean unsorted = false;
    boolean alpha = false;
    boolean descending = false;
    long offset = 0;
    long count = -1;
    List<KeyPattern> gets = new ArrayList<>();
    int destination = 0;
    Options options = new Options(call, 2);
    while (options.hasNext()) {
      if (options.take("ASC")) {
        descending = false;
      } else if (options.take("DESC")) {
        descending = true;
      } else if (options.take("ALPHA")) {
        alpha = true;
      } else if (options.take("LIMIT", 2)) {
        offset = options.nextInteger();
        count = options.nextInteger();
      } else if (mayStore && options.take("STORE", 1)) {
        destination = options.next();
      } else if (options.take("BY", 1)) {
        by = new KeyPattern(call.arg(options.next()).toArray());
        unsorted |= !by.namesKeys();
        if (by.namesKeys()) {
          requireReach(call, by, "BY", clustered);
        }
      } else if (options.take("GET", 1)) {
        gets.add(new KeyPattern(call.arg(options.next()).toArray()));
        if (!gets.getLast().isElement()) {
          requireReach(call, gets.getLast(), "GET", clustered);
        }
      } else {
        throw CommandException.syntax();
      }
    }
    if (gets.isEmpty()) {
      gets.add(new KeyPattern(new byte[] {'#'}));
    }
    return new SortOptions(by, unsorted, alpha, descending, offset, count, gets, destination);
  }

  /** The part of so many sorted elements that LIMIT leaves. */
  Ranks limit(long size) {
    long from = Math.clamp(offset, 0, size);
    return Ranks.of(from, count < 0 ? size : from + Math.min(count, size - from));
  }

  private static void requireReach(
      Call call, KeyPattern pattern, String option, boolean clustered) {
    if (!call.mayReadEveryKey()) {
      throw new CommandException(
          "ERR " + option + " option of SORT denied due to insufficient ACL permissions.");
    }
    if (clustered && !pattern.staysIn(call.slot())) {
      throw new CommandException(
          "ERR "
              + option
              + " option of SORT denied in Cluster mode when keys formed by the pattern may be in"
              + " different slots.");
    }
  }
}
