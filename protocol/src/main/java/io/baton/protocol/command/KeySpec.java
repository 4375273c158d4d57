package io.baton.protocol.command;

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

  /** The position of the last key in a request with this many arguments. */
  public int lastPosition(int arguments) {
    return last < 0 ? arguments + last : Math.min(first + last, arguments - 1);
  }
}
