package io.baton.lua.vm;

/**
 * The variable that a value was read from, for error messages.
 *
 * @param kind local, upvalue, global, field or method
 */
public record Origin(String kind, String name) {
  public static final Origin UNKNOWN = new Origin("", "?");

  /** The fault of trying something, such as "index", on a value from here. */
  LuaError misuse(String action, Value value) {
    String what = "a " + value.type() + " value";
    return LuaError.fault(
        "attempt to "
            + action
            + " "
            + (kind.isEmpty() ? what : kind + " '" + name + "' (" + what + ")"));
  }
}
