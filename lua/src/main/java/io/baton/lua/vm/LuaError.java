package io.baton.lua.vm;

import org.jspecify.annotations.Nullable;

/** An error in a script, with the value that {@code pcall} would hand back. */
public final class LuaError extends RuntimeException {
  enum Kind {
    RAISED,
    /** A fault of the language itself, which gains the position of the instruction that hit it. */
    FAULT,
    /** Cannot be caught: a script that caught it could go on growing. */
    FATAL
  }

  private final Value value;
  final Kind kind;
  private @Nullable Site site;

  public LuaError(Value value) {
    this(value, Kind.RAISED);
  }

  public LuaError(String message) {
    this(new Str(message));
  }

  private LuaError(Value value, Kind kind) {
    super(null, null, false, false);
    this.value = value;
    this.kind = kind;
  }

  static LuaError fault(String message) {
    return new LuaError(new Str(message), Kind.FAULT);
  }

  public static LuaError outOfMemory() {
    return new LuaError(new Str("not enough memory"), Kind.FATAL);
  }

  public Value value() {
    return value;
  }

  public boolean isFatal() {
    return kind == Kind.FATAL;
  }

  /** The line of Lua that was running, if any was. */
  public @Nullable Site site() {
    return site;
  }

  void site(@Nullable Site where) {
    site = where;
  }

  @Override
  public String getMessage() {
    return value.text();
  }
}
