package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The fields of a metatable that Lua looks at. */
public enum Metamethod {
  INDEX,
  NEWINDEX,
  CALL,
  ADD,
  SUB,
  MUL,
  DIV,
  MOD,
  POW,
  UNM,
  CONCAT,
  EQ,
  LT,
  LE,
  TOSTRING,
  METATABLE;

  @SuppressWarnings("ImmutableEnumChecker") // a Str only caches its hash
  private final Str key = new Str("__" + name().toLowerCase(Locale.ROOT));

  public Str key() {
    return key;
  }

  /** This field of a metatable; nil if there is no such field or no metatable. */
  public Value in(@Nullable Table metatable) {
    return metatable == null ? NIL : metatable.get(key);
  }
}
