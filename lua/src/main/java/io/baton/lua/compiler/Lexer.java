package io.baton.lua.compiler;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.NumberText;
import io.baton.lua.vm.Site;
import io.baton.lua.vm.Str;
import java.util.List;
import java.util.Set;

/** Cuts source into tokens. */
final class Lexer {
  private static final int END = -1;
  private static final Set<String> KEYWORDS =
      Set.of(
          "and",
          "break",
          "do",
          "else",
          "elseif",
          "end",
          "false",
          "for",
          "function",
          "if",
          "in",
          "local",
          "nil",
          "not",
          "or",
          "repeat",
          "return",
          "then",
          "true",
          "until",
          "while");
  private static final List<String> LONG_SYMBOLS = List.of("...", "..", "==", "~=", "<=", ">=");
  private static final String ESCAPES = "abfnrtv";
  private static final String ESCAPED = "\007\b\f\n\r\t\013";

  private final String source;
  private final String chunk;
  private int at;
  private int line = 1;

  Lexer(String source, String chunk) {
    this.source = source;
    this.chunk = chunk;
  }

  Token next() {
    skipSpaceAndComments();
    int first = peek(0);
    if (first == END) {
      return token(Token.Kind.SYMBOL, Token.END);
    }
    if (isDigit(first) || (first == '.' && isDigit(peek(1)))) {
      return number();
    }
    if (isWordPart(first)) {
      String word = readFrom(at);
      return token(KEYWORDS.contains(word) ? Token.Kind.SYMBOL : Token.Kind.NAME, word);
    }
    if (first == '"' || first == '\'') {
      return quotedString();
    }
    return first == '[' && (peek(1) == '[' || peek(1) == '=') ? longString() : symbol();
  }

  LuaError error(String message) {
    return new LuaError(new Site(chunk, line).prefix() + message);
  }

  LuaError error(String message, String near) {
    return error(message + " near '" + near + "'");
  }

  private void skipSpaceAndComments() {
    while (true) {
      if (isLineBreak(peek(0))) {
        skipLineBreak();
      } else if (peek(0) == ' ' || (peek(0) >= '\t' && peek(0) <= '\r')) {
        at++;
      } else if (source.startsWith("--", at)) {
        at += 2;
        skipComment();
      } else {
        return;
      }
    }
  }

  private void skipComment() {
    if (peek(0) == '[' && peek(1 + bracketLevel()) == '[') {
      readLongText("comment");
      return;
    }
    while (peek(0) != END && !isLineBreak(peek(0))) {
      at++;
    }
  }

  /** CR LF and LF CR are one break each. */
  private void skipLineBreak() {
    at += isLineBreak(peek(1)) && peek(1) != peek(0) ? 2 : 1;
    line++;
  }

  private Token symbol() {
    for (String symbol : LONG_SYMBOLS) {
      if (source.startsWith(symbol, at)) {
        at += symbol.length();
        return token(Token.Kind.SYMBOL, symbol);
      }
    }
    char mark = source.charAt(at++);
    boolean printable = mark >= ' ' && mark != 0x7f;
    return token(Token.Kind.SYMBOL, printable ? String.valueOf(mark) : "char(" + (int) mark + ")");
  }

  private Token number() {
    int start = at;
    while (isDigit(peek(0)) || peek(0) == '.') {
      at++;
    }
    if ((peek(0) == 'e' || peek(0) == 'E') && (peek(1) == '+' || peek(1) == '-')) {
      at += 2;
    }
    String numeral = readFrom(start);
    Num number = NumberText.parse(numeral);
    if (number == null) {
      throw error("malformed number", numeral);
    }
    return new Token(Token.Kind.LITERAL, numeral, number, line);
  }

  /** Reads on to the end of a word, and returns the source since {@code start}. */
  private String readFrom(int start) {
    while (isWordPart(peek(0))) {
      at++;
    }
    return source.substring(start, at);
  }

  private Token quotedString() {
    char quote = source.charAt(at++);
    StringBuilder text = new StringBuilder().append(quote);
    while (peek(0) != quote) {
      if (peek(0) == END || isLineBreak(peek(0))) {
        throw error("unfinished string", peek(0) == END ? Token.END : text.toString());
      }
      char next = source.charAt(at++);
      text.append(next == '\\' && peek(0) != END ? escape(text) : next);
    }
    at++;
    Str value = new Str(text.substring(1));
    return new Token(Token.Kind.LITERAL, text.append(quote).toString(), value, line);
  }

  private char escape(StringBuilder soFar) {
    if (isLineBreak(peek(0))) {
      skipLineBreak();
      return '\n';
    }
    if (!isDigit(peek(0))) {
      char letter = source.charAt(at++);
      int known = ESCAPES.indexOf(letter);
      return known < 0 ? letter : ESCAPED.charAt(known);
    }
    int code = 0;
    for (int digits = 0; digits < 3 && isDigit(peek(0)); digits++) {
      code = 10 * code + source.charAt(at++) - '0';
    }
    if (code > 0xff) {
      throw error("escape sequence too large", soFar.toString());
    }
    return (char) code;
  }

  private Token longString() {
    int start = at;
    int level = bracketLevel();
    if (peek(1 + level) != '[') {
      throw error("invalid long string delimiter", "[" + "=".repeat(level));
    }
    Str value = new Str(readLongText("string"));
    return new Token(Token.Kind.LITERAL, source.substring(start, at), value, line);
  }

  private String readLongText(String what) {
    int level = bracketLevel();
    at += level + 2;
    if (isLineBreak(peek(0))) {
      skipLineBreak();
    }
    StringBuilder text = new StringBuilder();
    while (peek(0) != ']' || bracketLevel() != level || peek(1 + level) != ']') {
      if (peek(0) == END) {
        throw error("unfinished long " + what, Token.END);
      }
      if (isLineBreak(peek(0))) {
        skipLineBreak();
        text.append('\n');
      } else {
        text.append(source.charAt(at++));
      }
    }
    at += level + 2;
    return text.toString();
  }

  /** The number of equals signs after the bracket at hand. */
  private int bracketLevel() {
    int level = 0;
    while (peek(1 + level) == '=') {
      level++;
    }
    return level;
  }

  private Token token(Token.Kind kind, String text) {
    return new Token(kind, text, NIL, line);
  }

  private int peek(int ahead) {
    return at + ahead < source.length() ? source.charAt(at + ahead) : END;
  }

  private static boolean isLineBreak(int c) {
    return c == '\n' || c == '\r';
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isWordPart(int c) {
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }
}
