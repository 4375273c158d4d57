package io.baton.lua.library;

import io.baton.lua.vm.Census;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Value;
import java.util.Arrays;

/**
 * Searches a string for a pattern. It backtracks without recursion and pays for its work in fuel,
 * so a pattern that would take years stops as often as any other loop, and can be killed.
 */
final class Matcher {
  enum Outcome {
    FOUND,
    NOT_FOUND,
    OUT_OF_FUEL
  }

  private static final int FAILED = -1;
  private static final int UNCLOSED = -1;
  private static final int BYTES_SCANNED_PER_FUEL = 4;

  final String subject;

  /** Where the match, or the attempt at one, starts and ends. */
  int start;

  int end;

  private final Heap heap;
  private final LuaPattern pattern;
  private final boolean anchored;
  private final int[] captureStarts;
  private final int[] captureEnds;

  /** For each item before the current one, where it started to match. Each ends at the next. */
  private final int[] itemStarts;

  private int item;

  Matcher(Heap heap, String subject, LuaPattern pattern, boolean anchored) {
    this.heap = heap;
    this.subject = subject;
    this.pattern = pattern;
    this.anchored = anchored;
    captureStarts = new int[pattern.captures];
    captureEnds = new int[pattern.captures];
    Arrays.fill(captureEnds, UNCLOSED);
    itemStarts = new int[pattern.items.size()];
  }

  /** For a pattern in which a leading {@code ^} is an anchor. */
  static Matcher of(Heap heap, String subject, String source) {
    boolean anchored = source.startsWith("^");
    return new Matcher(
        heap, subject, new LuaPattern(heap, source.substring(anchored ? 1 : 0), false), anchored);
  }

  void restartAt(int position) {
    start = position;
    end = position;
    item = 0;
  }

  /** Moves on from a match, to look for one that does not overlap it. */
  void skipMatch() {
    restartAt(anchored ? subject.length() + 1 : Math.max(end, start + 1));
  }

  /** Goes on searching from where it last stopped. */
  Outcome search(Invocation call) {
    while (start <= subject.length()) {
      if (item == itemStarts.length) {
        return Outcome.FOUND;
      }
      if (heap.isOutOfFuel()) {
        return Outcome.OUT_OF_FUEL;
      }
      int reached = match(call, pattern.items.get(item));
      heap.spend(1);
      if (reached != FAILED) {
        itemStarts[item++] = end;
        end = reached;
      } else if (!backtrack()) {
        restartAt(anchored ? subject.length() + 1 : nextStart());
      }
    }
    return Outcome.NOT_FOUND;
  }

  int captureCount() {
    return pattern.captures;
  }

  /** A capture of the match. In a pattern without any, the first is the whole match. */
  Value capture(Invocation call, int index) {
    if (index >= Math.max(1, pattern.captures)) {
      throw call.error("invalid capture index");
    }
    if (pattern.captures == 0) {
      return heap.string(subject.substring(start, end));
    }
    return captureEnds[index] == UNCLOSED
        ? new Num(captureStarts[index] + 1)
        : heap.string(subject.substring(captureStarts[index], captureEnds[index]));
  }

  void trace(Census census) {
    pattern.trace(census);
  }

  /** Where an item's first choice ends. */
  private int match(Invocation call, LuaPattern.Item next) {
    return switch (next) {
      case LuaPattern.Literal(String text) -> matchText(text, 0, text.length());
      case LuaPattern.Greedy greedy -> matchRun(greedy);
      case LuaPattern.Lazy _ -> end;
      case LuaPattern.Open(int capture) -> note(captureStarts, capture);
      case LuaPattern.Close(int capture) -> note(captureEnds, capture);
      case LuaPattern.Repeated(int capture) ->
          captureEnds[capture] == UNCLOSED
              ? FAILED
              : matchText(
                  subject, captureStarts[capture], captureEnds[capture] - captureStarts[capture]);
      case LuaPattern.Balanced balanced -> matchBalanced(balanced);
      case LuaPattern.Frontier(ByteSet set) ->
          !set.contains(byteOrZero(end - 1)) && set.contains(byteOrZero(end)) ? end : FAILED;
      case LuaPattern.End _ -> end == subject.length() ? end : FAILED;
      case LuaPattern.Mistake(String message) -> throw call.error(message);
    };
  }

  /** Takes the next choice of the latest item that has one left. */
  private boolean backtrack() {
    for (; item > 0; end = itemStarts[--item]) {
      heap.spend(1);
      LuaPattern.Item last = pattern.items.get(item - 1);
      if (last instanceof LuaPattern.Greedy greedy && end - itemStarts[item - 1] > greedy.least()) {
        end--;
        return true;
      }
      if (last instanceof LuaPattern.Lazy(ByteSet set) && isIn(set, end)) {
        end++;
        return true;
      }
    }
    return false;
  }

  private int nextStart() {
    if (!(pattern.items.getFirst() instanceof LuaPattern.Literal(String text))) {
      return start + 1;
    }
    int found = subject.indexOf(text.charAt(0), start + 1);
    int next = found < 0 ? subject.length() + 1 : found;
    scanned(next - start);
    return next;
  }

  private int note(int[] positions, int capture) {
    positions[capture] = end;
    return end;
  }

  private int matchText(String text, int from, int length) {
    scanned(length);
    return subject.regionMatches(end, text, from, length) ? end + length : FAILED;
  }

  private int matchRun(LuaPattern.Greedy greedy) {
    int count = 0;
    while (count < greedy.most() && isIn(greedy.set(), end + count)) {
      count++;
    }
    scanned(count);
    return count >= greedy.least() ? end + count : FAILED;
  }

  private int matchBalanced(LuaPattern.Balanced pair) {
    if (end == subject.length() || subject.charAt(end) != pair.open()) {
      return FAILED;
    }
    int depth = 1;
    int at = end + 1;
    while (depth > 0 && at < subject.length()) {
      char next = subject.charAt(at++);
      if (next == pair.close()) {
        depth--;
      } else if (next == pair.open()) {
        depth++;
      }
    }
    scanned(at - end);
    return depth == 0 ? at : FAILED;
  }

  private boolean isIn(ByteSet set, int position) {
    return position < subject.length() && set.contains(subject.charAt(position));
  }

  private int byteOrZero(int position) {
    return position >= 0 && position < subject.length() ? subject.charAt(position) : 0;
  }

  private void scanned(int bytes) {
    heap.spend(bytes / BYTES_SCANNED_PER_FUEL);
  }
}
