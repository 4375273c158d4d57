package io.baton.lua.compiler;

import io.baton.lua.vm.Value;

/**
 * A word of the source.
 *
 * @param text as an error message quotes it
 * @param value that of a number or string, else nil
 * @param line the one on which it ends
 */
record Token(Kind kind, String text, Value value, int line) {
  enum Kind {
    NAME,
    LITERAL,
    /** A keyword, a punctuation mark or the end of the source. */
    SYMBOL
  }

  static final String END = "<eof>";

  boolean is(String symbol) {
    return kind == Kind.SYMBOL && text.equals(symbol);
  }
}
