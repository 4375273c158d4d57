package io.baton.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.OptionalInt;

/**
 * A pattern over bytes: {@code *} for any run, {@code ?} for any one, {@code [a-cx]} and {@code
 * [^a-cx]} for one in or out of a class, and a backslash to take the next byte literally. Every
 * pattern is valid: an unclosed class ends with the pattern.
 */
public final class Glob {
  private static final int NO_MATCH = -1;

  private final byte[] pattern;

  public Glob(byte[] pattern) {
    this.pattern = pattern;
  }

  /** A pattern, in any letter case, for names that are in lower case. */
  public static Glob forNames(String pattern) {
    return new Glob(pattern.toLowerCase(Locale.ROOT).getBytes(UTF_8));
  }

  public boolean matches(String text) {
    return matches(text.getBytes(UTF_8));
  }

  /**
   * Takes at most the product of the two lengths in steps. After a mismatch only the latest star
   * takes another byte, since it can absorb whatever an earlier one could have.
   */
  public boolean matches(byte[] text) {
    int at = 0;
    int read = 0;
    int afterStar = NO_MATCH;
    int readByStar = 0;
    while (read < text.length) {
      if (isAt(at, '*')) {
        afterStar = ++at;
        readByStar = read;
        if (at == pattern.length) {
          return true;
        }
      } else {
        at = matchOne(at, Byte.toUnsignedInt(text[read++]));
        if (at == NO_MATCH) {
          if (afterStar == NO_MATCH) {
            return false;
          }
          at = afterStar;
          read = ++readByStar;
        }
      }
    }
    while (isAt(at, '*')) {
      at++;
    }
    return at == pattern.length;
  }

  /** The slot of every key that matches, if a hash tag or the whole key is spelled out. */
  public OptionalInt slot() {
    int literal = 0;
    while (literal < pattern.length && "*?[\\".indexOf(pattern[literal]) < 0) {
      literal++;
    }
    String prefix = new String(pattern, 0, literal, ISO_8859_1);
    int open = prefix.indexOf('{');
    boolean hasTag = open >= 0 && prefix.indexOf('}', open) > open + 1;
    return hasTag || literal == pattern.length
        ? OptionalInt.of(KeySlot.of(pattern, 0, literal))
        : OptionalInt.empty();
  }

  /** Returns where the pattern goes on, if the element at an offset takes this byte. */
  private int matchOne(int at, int value) {
    if (at == pattern.length) {
      return NO_MATCH;
    }
    if (isAt(at, '?')) {
      return at + 1;
    }
    if (isAt(at, '[')) {
      return matchClass(at + 1, value);
    }
    int literal = isEscape(at) ? at + 1 : at;
    return byteAt(literal) == value ? literal + 1 : NO_MATCH;
  }

  private int matchClass(int start, int value) {
    boolean negated = isAt(start, '^');
    boolean found = false;
    int at = negated ? start + 1 : start;
    while (at < pattern.length && !isAt(at, ']')) {
      int from = isEscape(at) ? at + 1 : at;
      int to = from == at && isAt(at + 1, '-') && at + 2 < pattern.length ? at + 2 : from;
      found |=
          value >= Math.min(byteAt(from), byteAt(to))
              && value <= Math.max(byteAt(from), byteAt(to));
      at = to + 1;
    }
    return found == negated ? NO_MATCH : Math.min(at + 1, pattern.length);
  }

  private boolean isEscape(int at) {
    return isAt(at, '\\') && at + 1 < pattern.length;
  }

  private boolean isAt(int at, char symbol) {
    return at < pattern.length && pattern[at] == symbol;
  }

  private int byteAt(int at) {
    return Byte.toUnsignedInt(pattern[at]);
  }
}
