package io.baton.lua.library;

import io.baton.lua.vm.Census;
import io.baton.lua.vm.Heap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/** A pattern, as a list of items that match one after another. Patterns have no alternatives. */
final class LuaPattern {
  sealed interface Item {}

  record Literal(String text) implements Item {}

  /** From {@code least} to {@code most} bytes of a set, as many as possible. */
  record Greedy(ByteSet set, int least, int most) implements Item {}

  /** Any number of bytes of a set, as few as possible. */
  record Lazy(ByteSet set) implements Item {}

  record Open(int capture) implements Item {}

  record Close(int capture) implements Item {}

  record Repeated(int capture) implements Item {}

  record Balanced(char open, char close) implements Item {}

  record Frontier(ByteSet set) implements Item {}

  record End() implements Item {}

  /** As in 5.1, a mistake is an error only once a match has come that far. */
  record Mistake(String message) implements Item {}

  private static final int MAX_CAPTURES = 32;
  private static final int ITEM_BYTES = 96;
  private static final String SPECIALS = "^$*+?.([%-";
  private static final String QUANTIFIERS = "*+?-";

  final List<Item> items = new ArrayList<>();
  int captures;

  private final String source;
  private final Deque<Integer> open = new ArrayDeque<>(2);
  private int at;

  /** With {@code plain}, no character is special. */
  LuaPattern(Heap heap, String source, boolean plain) {
    this.source = source;
    heap.charge(source.length());
    if (plain && !source.isEmpty()) {
      items.add(new Literal(source));
      return;
    }
    while (at < source.length()) {
      heap.charge(ITEM_BYTES);
      items.add(item());
    }
    if (!open.isEmpty()) {
      items.add(new Mistake("unfinished capture"));
    }
  }

  static boolean hasSpecials(String source) {
    return source.chars().anyMatch(c -> SPECIALS.indexOf(c) >= 0);
  }

  void trace(Census census) {
    census.add((long) ITEM_BYTES * items.size() + source.length());
  }

  private Item item() {
    int start = at;
    while (at < source.length() && isPlain(at) && !isQuantifier(at + 1)) {
      at++;
    }
    if (at > start) {
      return new Literal(source.substring(start, at));
    }
    char first = source.charAt(at++);
    return switch (first) {
      case '(' -> openCapture();
      case ')' -> open.isEmpty() ? mistake("invalid pattern capture") : new Close(open.pop());
      case '%' -> escape();
      case '[' -> bracketed(this::quantified);
      case '.' -> quantified(ByteSet.ALL);
      default -> first == '$' && at == source.length() ? new End() : quantified(ByteSet.of(first));
    };
  }

  private boolean isPlain(int position) {
    return "()%[.$".indexOf(source.charAt(position)) < 0;
  }

  private boolean isQuantifier(int position) {
    return position < source.length() && QUANTIFIERS.indexOf(source.charAt(position)) >= 0;
  }

  private Item openCapture() {
    if (captures == MAX_CAPTURES) {
      return mistake("too many captures");
    }
    if (source.startsWith(")", at)) {
      at++; // never closed, which makes it capture its position
    } else {
      open.push(captures);
    }
    return new Open(captures++);
  }

  private Item escape() {
    if (at == source.length()) {
      return mistake("malformed pattern (ends with '%')");
    }
    char name = source.charAt(at++);
    if (name == 'b') {
      at += 2;
      return at > source.length()
          ? mistake("unbalanced pattern")
          : new Balanced(source.charAt(at - 2), source.charAt(at - 1));
    }
    if (name == 'f') {
      return source.startsWith("[", at++)
          ? bracketed(Frontier::new)
          : mistake("missing '[' after '%f' in pattern");
    }
    if (name >= '0' && name <= '9') {
      int capture = name - '1';
      boolean closed = capture >= 0 && capture < captures && !open.contains(capture);
      return closed ? new Repeated(capture) : mistake("invalid capture index");
    }
    return quantified(ByteSet.escaped(name));
  }

  /** Reads a set from just after its opening bracket, and makes an item of it. */
  private Item bracketed(Function<ByteSet, Item> use) {
    boolean negated = source.startsWith("^", at);
    int start = negated ? at + 1 : at;
    int end = start;
    do {
      end += source.startsWith("%", end) ? 2 : 1;
    } while (end < source.length() && source.charAt(end) != ']');
    if (end >= source.length()) {
      return mistake("malformed pattern (missing ']')");
    }
    ByteSet set = members(start, end);
    at = end + 1;
    return use.apply(negated ? set.complement() : set);
  }

  private ByteSet members(int from, int end) {
    ByteSet set = ByteSet.NONE;
    while (from < end) {
      char first = source.charAt(from++);
      if (first == '%') {
        set = set.plus(ByteSet.escaped(source.charAt(from++)));
      } else if (source.charAt(from) == '-' && from + 1 < end) {
        set = set.plus(ByteSet.range(first, source.charAt(from + 1)));
        from += 2;
      } else {
        set = set.plus(ByteSet.of(first));
      }
    }
    return set;
  }

  private Item quantified(ByteSet set) {
    if (!isQuantifier(at)) {
      return new Greedy(set, 1, 1);
    }
    return switch (source.charAt(at++)) {
      case '*' -> new Greedy(set, 0, Integer.MAX_VALUE);
      case '+' -> new Greedy(set, 1, Integer.MAX_VALUE);
      case '?' -> new Greedy(set, 0, 1);
      default -> new Lazy(set);
    };
  }

  private Item mistake(String message) {
    at = source.length();
    return new Mistake(message);
  }
}
