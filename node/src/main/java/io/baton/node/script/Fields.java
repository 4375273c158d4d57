package io.baton.node.script;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;

/** The fields by which a Lua table stands for a reply that is not a list. */
final class Fields {
  static final Str ERROR = new Str("err");
  static final Str STATUS = new Str("ok");
  static final Str DOUBLE = new Str("double");
  static final Str BIG_NUMBER = new Str("big_number");
  static final Str VERBATIM = new Str("verbatim_string");
  static final Str FORMAT = new Str("format");
  static final Str STRING = new Str("string");
  static final Str MAP = new Str("map");
  static final Str SET = new Str("set");

  /** Marks the error of a command, which the statistics have counted already. */
  static final Str COUNTED = new Str("ignore_error_stats_update");

  private Fields() {}

  static Table table(Heap heap, Str field, Value value) {
    Table table = new Table(heap, 0, 1);
    table.put(field, value);
    return table;
  }

  /** The text starts with its code, such as {@code ERR}. */
  static Table error(Heap heap, String text) {
    return table(heap, ERROR, heap.string(text));
  }

  static boolean isCounted(Value error) {
    return error instanceof Table table && table.get(COUNTED).isTrue();
  }

  /** The error with which the server's API ends a script. */
  static LuaError failure(Invocation call, String message) {
    return new LuaError(error(call.heap(), "ERR " + message));
  }

  /** What a script has failed with, as the text of an error reply. */
  static String describe(LuaError error) {
    if (!(error.value() instanceof Table table)) {
      return "ERR " + Text.decode(error.getMessage());
    }
    return table.get(ERROR).isText() ? Text.decode(table.get(ERROR).text()) : "ERR unknown error";
  }
}
