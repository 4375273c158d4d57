package io.baton.lua.library;

import java.util.List;

/** A set of byte values, as a pattern's {@code %a} or {@code [^x-z]} describes one. */
record ByteSet(long first, long second, long third, long fourth) {
  static final ByteSet NONE = new ByteSet(0, 0, 0, 0);
  static final ByteSet ALL = NONE.complement();

  private static final ByteSet DIGITS = range('0', '9');
  private static final ByteSet LETTERS = range('a', 'z').plus(range('A', 'Z'));
  private static final String CLASS_NAMES = "acdlpsuwxz";
  private static final List<ByteSet> CLASSES =
      List.of(
          LETTERS,
          range(0, 0x1f).plus(of(0x7f)),
          DIGITS,
          range('a', 'z'),
          range('!', '/').plus(range(':', '@')).plus(range('[', '`')).plus(range('{', '~')),
          range('\t', '\r').plus(of(' ')),
          range('A', 'Z'),
          LETTERS.plus(DIGITS),
          DIGITS.plus(range('a', 'f')).plus(range('A', 'F')),
          of(0));

  static ByteSet of(int value) {
    return range(value, value);
  }

  static ByteSet range(int from, int to) {
    return new ByteSet(
        word(from, to),
        word(from - 64, to - 64),
        word(from - 128, to - 128),
        word(from - 192, to - 192));
  }

  /** What a character means after a percent sign: a class, its complement, or itself. */
  static ByteSet escaped(char name) {
    int index = CLASS_NAMES.indexOf(Character.toLowerCase(name));
    if (index < 0) {
      return of(name);
    }
    return Character.isUpperCase(name) ? CLASSES.get(index).complement() : CLASSES.get(index);
  }

  boolean contains(int value) {
    long word = value < 128 ? (value < 64 ? first : second) : (value < 192 ? third : fourth);
    return (word >>> value & 1) != 0;
  }

  ByteSet plus(ByteSet other) {
    return new ByteSet(
        first | other.first, second | other.second, third | other.third, fourth | other.fourth);
  }

  ByteSet complement() {
    return new ByteSet(~first, ~second, ~third, ~fourth);
  }

  /** The bits from one position to another that fall within a long. */
  private static long word(int from, int to) {
    int low = Math.max(from, 0);
    int high = Math.min(to, 63);
    return low > high ? 0 : (-1L << low) & (-1L >>> (63 - high));
  }
}
