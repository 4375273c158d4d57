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
 * @param keyword if not empty, the keys follow this word, which is sought from {@code first} on
 */
public record KeySpec(int first, int last, int step, String keyword, Set<Use> uses) {
  /** In place of {@code last}: the argument before the first key is the number of keys. */
  private static final int COUNTED = Integer.MIN_VALUE;

  /** In place of {@code last}: only reading SORT's options one by one finds the key. */
  private static final int IN_SORT_OPTIONS = COUNTED + 1;

  private static final Set<Use> READ_ONLY = setOf(Use.RO, Use.ACCESS);
  private static final Set<Use> READ_AND_CHANGED = setOf(Use.RW, Use.ACCESS, Use.UPDATE);
  private static final Set<Use> REMOVED = setOf(Use.RM, Use.DELETE);
  private static final Set<Use> COMPARED_AND_REMOVED = setOf(Use.RW, Use.DELETE);
  private static final Set<Use> OVERWRITTEN = setOf(Use.OW, Use.UPDATE);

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
    /** A shard channel or a cursor, which has a slot but no value. */
    NOT_KEY,
    INCOMPLETE,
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
    return new KeySpec(first, last, step, "", setOf(uses));
  }

  /** One key after a keyword. If the option is repeated, the last one counts. */
  public static KeySpec after(String keyword, int searchFrom, Use... uses) {
    return new KeySpec(searchFrom, 0, 1, keyword, setOf(uses));
  }

  /** The first half of the arguments after a keyword, as XREAD has them. */
  public static KeySpec halfAfter(String keyword, int searchFrom, Use... uses) {
    return new KeySpec(searchFrom, -1, 1, keyword, setOf(uses));
  }

  /** Keys that follow their number, which is at a position. */
  public static KeySpec counted(int position, int step, Use... uses) {
    return range(position + 1, COUNTED, step, uses);
  }

  /** The value of one of SORT's options. With no keyword, the keys that its patterns lead to. */
  public static KeySpec inSortOptions(String keyword, Use... uses) {
    return new KeySpec(2, IN_SORT_OPTIONS, 1, keyword, setOf(uses));
  }

  /** Whether COMMAND INFO has no terms in which to say where the keys are. */
  public boolean isIrregular() {
    return last == IN_SORT_OPTIONS;
  }

  public boolean isCounted() {
    return last == COUNTED;
  }

  /** Whether the keys' positions depend on the arguments' content. */
  public boolean isMovable() {
    return isCounted() || isIrregular() || !keyword.isEmpty();
  }

  /** Whether every request of so many arguments or more has exactly one key, at {@link #first}. */
  boolean isAlwaysAtFirst(int arguments) {
    return last == 0 && keyword.isEmpty() && first < arguments;
  }

  /** The position of a request's first key. It is past the end if the keyword is missing. */
  public int firstPosition(Request request) {
    if (isIrregular()) {
      return sortOptionPosition(request);
    }
    if (keyword.isEmpty()) {
      return first;
    }
    if (last < 0) {
      return firstOfHalf(request);
    }
    int found = request.count();
    for (int at = first; at < request.count() - 1; at++) {
      if (request.is(at, keyword)) {
        found = ++at;
      }
    }
    return found;
  }

  /** The position of a request's last key. It is before the first if their number is wrong. */
  public int lastPosition(Request request) {
    if (isCounted()) {
      return lastCountedPosition(request);
    }
    int start = firstPosition(request);
    if (last >= 0 || isIrregular()) {
      return Math.min(start + Math.max(last, 0), request.count() - 1);
    }
    return keyword.isEmpty() ? request.count() + last : start + (request.count() - start) / 2 - 1;
  }

  /**
   * SET reads its key only when given GET, DELEX only to compare it, and BITFIELD writes it only
   * when told to.
   */
  public Set<Use> usesIn(Request request) {
    if (!uses.contains(Use.VARIABLE_FLAGS)) {
      return uses;
    }
    if (request.is(0, "DELEX")) {
      return request.count() > 2 ? COMPARED_AND_REMOVED : REMOVED;
    }
    if (request.is(0, "BITFIELD")) {
      return mentions(request, 2, "SET") || mentions(request, 2, "INCRBY")
          ? READ_AND_CHANGED
          : READ_ONLY;
    }
    return mentions(request, 3, "GET") ? READ_AND_CHANGED : OVERWRITTEN;
  }

  private static boolean mentions(Request request, int from, String word) {
    for (int at = from; at < request.count(); at++) {
      if (request.is(at, word)) {
        return true;
      }
    }
    return false;
  }

  private static Set<Use> setOf(Use... uses) {
    return Collections.unmodifiableSet(EnumSet.copyOf(List.of(uses)));
  }

  /** The values of the other options are passed over, since a pattern may spell the keyword. */
  private int sortOptionPosition(Request request) {
    int found = request.count();
    for (int at = first; at < request.count() - 1 && !keyword.isEmpty(); at++) {
      if (request.is(at, keyword)) {
        found = ++at;
      } else if (request.is(at, "BY") || request.is(at, "GET")) {
        at++;
      } else if (request.is(at, "LIMIT")) {
        at += 2;
      }
    }
    return found;
  }

  /** XREADGROUP's group and consumer may come anywhere, and be named like the keyword. */
  private int firstOfHalf(Request request) {
    for (int at = 1; at < request.count() - 1; at += request.is(at, "GROUP") ? 3 : 1) {
      if (request.is(at, keyword)) {
        return at + 1;
      }
    }
    return request.count();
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
