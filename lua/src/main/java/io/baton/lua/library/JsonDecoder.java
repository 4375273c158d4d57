package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.library.JsonLexer.Token;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * {@code cjson.decode}. It keeps its own stack, since a script chooses how deep values may nest.
 */
final class JsonDecoder {
  /** An object or array that is partly read. */
  private static final class Level {
    final Table table;
    final Token closer;
    Value key = NIL;
    int items;

    Level(Table table, Token closer) {
      this.table = table;
      this.closer = closer;
    }

    boolean isObject() {
      return closer == Token.T_OBJ_END;
    }
  }

  private final JsonLibrary settings;
  private final Invocation call;
  private final JsonLexer lexer;
  private final Deque<Level> levels = new ArrayDeque<>();

  JsonDecoder(JsonLibrary settings, Invocation call) {
    this.settings = settings;
    this.call = call;
    String json = call.string(1);
    if (json.length() >= 2 && (json.charAt(0) == 0 || json.charAt(1) == 0)) {
      throw call.error("JSON parser does not support UTF-16 or UTF-32");
    }
    call.heap().spend(json.length() / 4);
    lexer = new JsonLexer(call.heap(), json, settings.decodeInvalidNumbers);
  }

  Value decode() {
    lexer.next();
    Value value = startValue();
    while (value == null || !levels.isEmpty()) {
      value = value == null ? startValue() : store(value);
    }
    expect(lexer.next() == Token.T_END, "the end");
    return value;
  }

  /** The value at the current token, or null if that opened a table whose first value is next. */
  private @Nullable Value startValue() {
    return switch (lexer.token) {
      case T_STRING, T_NUMBER, T_BOOLEAN, T_NULL -> lexer.value;
      case T_OBJ_BEGIN -> open(Token.T_OBJ_END);
      case T_ARR_BEGIN -> open(Token.T_ARR_END);
      default -> throw unexpected("value");
    };
  }

  private @Nullable Value open(Token closer) {
    if (levels.size() >= settings.decodeMaxDepth) {
      throw call.error(
          "Found too many nested data structures ("
              + (levels.size() + 1)
              + ") at character "
              + (lexer.start + 1));
    }
    Level level = new Level(new Table(call.heap()), closer);
    if (lexer.next() == closer) {
      return level.table;
    }
    levels.push(level);
    readKey(level);
    return null;
  }

  /** Adds a value to the innermost table. Returns that table if it ends here, else null. */
  private @Nullable Value store(Value value) {
    Level level = levels.getFirst();
    level.table.put(level.key, value);
    if (lexer.next() == level.closer) {
      return levels.pop().table;
    }
    expect(
        lexer.token == Token.T_COMMA,
        level.isObject() ? "comma or object end" : "comma or array end");
    lexer.next();
    readKey(level);
    return null;
  }

  private void readKey(Level level) {
    if (!level.isObject()) {
      level.key = new Num(++level.items);
      return;
    }
    expect(lexer.token == Token.T_STRING, "object key string");
    level.key = lexer.value;
    expect(lexer.next() == Token.T_COLON, "colon");
    lexer.next();
  }

  private void expect(boolean found, String what) {
    if (!found) {
      throw unexpected(what);
    }
  }

  private LuaError unexpected(String expected) {
    String found = lexer.token == Token.T_ERROR ? lexer.value.text() : lexer.token.name();
    return call.error(
        "Expected " + expected + " but found " + found + " at character " + (lexer.start + 1));
  }
}
