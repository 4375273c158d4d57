package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.JsonNull;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.NumberText;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Value;
import java.util.HexFormat;

/** Cuts JSON into tokens. */
final class JsonLexer {
  /** Named as error messages name them. */
  enum Token {
    T_OBJ_BEGIN,
    T_OBJ_END,
    T_ARR_BEGIN,
    T_ARR_END,
    T_COLON,
    T_COMMA,
    T_STRING,
    T_NUMBER,
    T_BOOLEAN,
    T_NULL,
    T_END,
    T_ERROR
  }

  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final int UNICODE_ESCAPE_LENGTH = 6;

  Token token = Token.T_END;

  /** That of a string, number, boolean or null; for an error, its description. */
  Value value = NIL;

  /** The offset of the token, or of the mistake in it. */
  int start;

  private final Heap heap;
  private final String json;
  private final boolean lenientNumbers;
  private int at;

  JsonLexer(Heap heap, String json, boolean lenientNumbers) {
    this.heap = heap;
    this.json = json;
    this.lenientNumbers = lenientNumbers;
  }

  Token next() {
    char first = peek();
    while (first == ' ' || first == '\t' || first == '\r' || first == '\n') {
      at++;
      first = peek();
    }
    start = at;
    token =
        switch (first) {
          case '\0' -> Token.T_END;
          case '{' -> take(1, Token.T_OBJ_BEGIN, NIL);
          case '}' -> take(1, Token.T_OBJ_END, NIL);
          case '[' -> take(1, Token.T_ARR_BEGIN, NIL);
          case ']' -> take(1, Token.T_ARR_END, NIL);
          case ':' -> take(1, Token.T_COLON, NIL);
          case ',' -> take(1, Token.T_COMMA, NIL);
          case '"' -> string();
          default -> word();
        };
    return token;
  }

  private Token word() {
    if (peek() >= '-' && peek() <= '9') {
      return number();
    }
    if (json.startsWith("true", at) || json.startsWith("false", at)) {
      Bool truth = Bool.of(peek() == 't');
      return take(truth.text().length(), Token.T_BOOLEAN, truth);
    }

    if (json.startsWith("null", at)) {
      return take("null".length(), Token.T_NULL, JsonNull.INSTANCE);
    }
    return number();
  }

  private Token number() {
    int end = at;
    while (end < json.length() && mayBeInNumeral(json.charAt(end))) {
      end++;
    }
    double plain =
        lenientNumbers && peek() != '.' ? NumberText.parsePlain(json, at, end) : Double.NaN;
    if (!Double.isNaN(plain)) {
      return take(end - at, Token.T_NUMBER, new Num(plain));
    }
    String numeral = json.substring(at, end);

    Num number = peek() == '.' ? null : NumberText.parse(numeral);
    if (number != null && (lenientNumbers || isStrict(numeral))) {
      return take(numeral.length(), Token.T_NUMBER, number);
    }
    return mistake(peek() == '-' || Character.isDigit(peek()) ? "invalid number" : "invalid token");
  }

  private static boolean mayBeInNumeral(char c) {
    return c == '+' || c == '-' || c == '.' || Character.isLetterOrDigit(c);
  }

  /** No plus sign, leading zero, hexadecimal, infinity or NaN. */
  private static boolean isStrict(String numeral) {
    return numeral.matches("-?(0|[1-9]\\d*+)([.eE].*+)?");
  }

  private Token string() {
    int from = ++at;
    int end = from;
    for (char c; end < json.length() && (c = json.charAt(end)) != '"' && c != '\\' && c != '\0'; ) {
      end++;
    }
    at = end;
    return peek() == '"'
        ? take(1, Token.T_STRING, heap.string(json.substring(from, end)))
        : stringWithEscapes(from);
  }

  private Token stringWithEscapes(int begin) {
    Buffer text = new Buffer(heap);
    int from = begin;
    while (peek() != '"') {
      if (peek() == '\0') {
        return mistake("unexpected end of string");
      }
      if (peek() != '\\') {
        at++;
        continue;
      }
      text.add(json, from, at);
      if (!escape(text)) {
        return mistake(
            json.startsWith("\\u", at) ? "invalid unicode escape code" : "invalid escape code");
      }
      from = at;
    }
    text.add(json, from, at);
    return take(1, Token.T_STRING, text.finish());
  }

  private boolean escape(Buffer text) {
    int known = at + 1 < json.length() ? ESCAPES.indexOf(json.charAt(at + 1)) : -1;
    if (known >= 0) {
      text.addByte(ESCAPED.charAt(known));
      at += 2;
      return true;
    }
    String units = codeUnit(at);
    if (!units.isEmpty() && Character.isHighSurrogate(units.charAt(0))) {
      units += codeUnit(at + UNICODE_ESCAPE_LENGTH);
    }
    if (units.isEmpty() || Character.getType(units.codePointAt(0)) == Character.SURROGATE) {
      return false;
    }
    text.add(new String(units.getBytes(UTF_8), ISO_8859_1));
    at += UNICODE_ESCAPE_LENGTH * units.length();
    return true;
  }

  /** The UTF-16 unit that an escape at an offset stands for; empty if there is no such escape. */
  private String codeUnit(int offset) {
    int end = offset + UNICODE_ESCAPE_LENGTH;
    boolean valid =
        json.startsWith("\\u", offset)
            && end <= json.length()
            && json.substring(offset + 2, end).chars().allMatch(HexFormat::isHexDigit);
    return valid ? String.valueOf((char) HexFormat.fromHexDigits(json, offset + 2, end)) : "";
  }

  private Token take(int length, Token kind, Value meaning) {
    at += length;
    value = meaning;
    return kind;
  }

  private Token mistake(String description) {
    start = at;
    return take(0, Token.T_ERROR, new Str(description));
  }

  private char peek() {
    return at < json.length() ? json.charAt(at) : '\0';
  }
}
