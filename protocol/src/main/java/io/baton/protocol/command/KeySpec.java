package io.baton.protocol.command;

import io.baton.protocol.Numbers;
import io.baton.protocol.resp.Request;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A run of keys among a command's arguments, and what the command does to them.
 *
 * @param first the position of the first key; the command's name is at 0
 * @param last the last key's distance from the first or, if negative, from the end of the request
 * @param step the distance from one key to the next
 */
public record KeySpec(int first, int last, int step, Set<Use> uses) {
  /** In place of {@code last}: the argument before the first key is the number of keys. */
  private static final int COUNTED = Integer.MIN_VALUE;

  /** What happens to a key: one of the first four, then any of the rest. */
  public enum Use {
    /** Only read. */
    RO,
    /** Read and changed. */
    RW,
    /** Overwritten unread. */
    OW,
    /** Removed. */
    RM,
    ACCESS,
    UPDATE,
    INSERT,
    DELETE,
    VARIABLE_FLAGS
  }

  /** One key. */
  public static KeySpec at(int position, Use... uses) {
    return range(position, 0, 1, uses);
  }

  /** Keys from a position to the end of the request. */
  public static KeySpec from(int position, int step, Use... uses) {
    return range(position, -1, step, uses);
  }

  public static KeySpec range(int first, int last, int step, Use... uses) {
    return new KeySpec(
        first, last, step, Collections.unmodifiableSet(EnumSet.copyOf(List.of(uses))));
  }

  /** Keys that follow their number, which is at a position. */
  public static KeySpec counted(int position, int step, Use... uses) {
    return range(position + 1, COUNTED, step, uses);
  }

  public boolean isCounted() {
    return last == COUNTED;
  }

  /** The position of a request's last key. It is before the first if their number is wrong. */
  public int lastPosition(Request request) {
    if (isCounted()) {
      return lastCountedPosition(request);
    }
    return last < 0 ? request.count() + last : Math.min(first + last, request.count() - 1);
  }

  private int lastCountedPosition(Request request) {
    long keys;
    try {
      keys =
          Numbers.parseLong(request.array(), request.offset(first - 1), request.length(first - 1));
    } catch (NumberFormatException e) {
      return 0;
    }
    boolean fit = keys > 0 && keys <= Math.ceilDiv(request.count() - first, step);
    return fit ? first + ((int) keys - 1) * step : 0;
  }
}
