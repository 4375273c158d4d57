package io.baton.lua.compiler;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.LuaError;
import org.jspecify.annotations.Nullable;

/** The parser's place among the tokens, and the limits on what it may build from them. */
final class Tokens {
  /** Bounds the recursion of the parser and of the code generator. */
  private static final int MAX_NESTING = 200;

  /** What a token costs by the time that it is a tree node and then an instruction. */
  private static final int TOKEN_BYTES = 160;

  private final Lexer lexer;
  private final Heap heap;
  private Token current;
  private @Nullable Token following;
  private int lastLine = 1;
  private int nesting;

  Tokens(Lexer lexer, Heap heap) {
    this.lexer = lexer;
    this.heap = heap;
    current = lexer.next();
  }

  Token current() {
    return current;
  }

  Token following() {
    if (following == null) {
      following = lexer.next();
    }
    return following;
  }

  /** The line of the token last taken. */
  int lastLine() {
    return lastLine;
  }

  Token take() {
    Token taken = current;
    heap.charge(TOKEN_BYTES + (long) taken.text().length());
    lastLine = taken.line();
    current = following();
    following = null;
    return taken;
  }

  boolean at(String symbol) {
    return current.is(symbol);
  }

  boolean accept(String symbol) {
    boolean found = at(symbol);
    if (found) {
      take();
    }
    return found;
  }

  void expect(String symbol) {
    if (!accept(symbol)) {
      throw error("'" + symbol + "' expected");
    }
  }

  void expectClosing(String symbol, String opening, int openedAt) {
    if (!at(symbol) && current.line() != openedAt) {
      throw error(
          "'" + symbol + "' expected (to close '" + opening + "' at line " + openedAt + ")");
    }
    expect(symbol);
  }

  String name() {
    if (current.kind() != Token.Kind.NAME) {
      throw error("'<name>' expected");
    }
    return take().text();
  }

  void descend() {
    if (++nesting > MAX_NESTING) {
      throw limitError("chunk has too many syntax levels");
    }
  }

  void ascend() {
    nesting--;
  }

  LuaError error(String message) {
    return lexer.error(message, current.text());
  }

  LuaError limitError(String message) {
    return lexer.error(message);
  }
}
