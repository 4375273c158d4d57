package io.baton.node.command;

/** The ranks from one up to, but not including, another, in a list or a sorted set. */
public record Ranks(long from, long to) {
  public static final Ranks NONE = new Ranks(0, 0);

  /** No ranks if {@code to} is not past {@code from}. */
  public static Ranks of(long from, long to) {
    return from < to ? new Ranks(from, to) : NONE;
  }

  /** Both indexes are included, a negative one counts from the end, and either may lie outside. */
  public static Ranks between(long first, long last, long size) {
    return of(
        first < 0 ? Math.max(size + first, 0) : first,
        1 + (last < 0 ? size + last : Math.min(last, size - 1)));
  }

  public long count() {
    return to - from;
  }
}
