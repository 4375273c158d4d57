package io.baton.node.script;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;

/** The fields by which a Lua table stands for a reply that is not a list. */
public final class Tables {
  public static final Str ERROR = new Str("err");
  public static final Str STATUS = new Str("ok");
  public static final Str DOUBLE = new Str("double");
  public static final Str BIG_NUMBER = new Str("big_number");
  public static final Str VERBATIM = new Str("verbatim_string");
  public static final Str FORMAT = new Str("format");
  public static final Str STRING = new Str("string");
  public static final Str MAP = new Str("map");
  public static final Str SET = new Str("set");

  /** Marks the error of a command, which the statistics have counted already. */
  public static final Str COUNTED = new Str("ignore_error_stats_update");

  private Tables() {}

  public static Table table(Heap heap, Str field, Value value) {
    Table table = new Table(heap, 0, 1);
    table.put(field, value);
    return table;
  }

  /** The text starts with its code, such as {@code ERR}. */
  public static Table error(Heap heap, String text) {
    return table(heap, ERROR, heap.string(text));
  }

  public static boolean isCounted(Value error) {
    return error instanceof Table table && table.get(COUNTED).isTrue();
  }

  /** The error with which the server's API ends a script. */
  public static LuaError failure(Invocation call, String message) {
    return new LuaError(error(call.heap(), "ERR " + message));
  }

  /** What a script has failed with, as the text of an error reply. */
  public static String describe(LuaError error) {
    if (!(error.value() instanceof Table table)) {
      return "ERR " + LuaText.decode(error.getMessage());
    }
    return table.get(ERROR).isText()
        ? LuaText.decode(table.get(ERROR).text())
        : "ERR unknown error";
  }
}
