package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;

import org.jspecify.annotations.Nullable;

/** Anything that a Lua variable can hold. */
public abstract class Value {
  Value() {}

  /** What Lua's {@code type} answers. */
  public abstract String type();

  /** What Lua's {@code tostring} answers when no metatable has a say. */
  public abstract String text();

  /** Equality without metamethods. */
  public boolean sameAs(Value other) {
    return equals(other);
  }

  public final boolean isNil() {
    return this instanceof Nil;
  }

  /** Whether a condition takes this for true, as it does all but nil and false. */
  public final boolean isTrue() {
    return this != NIL && this != Bool.FALSE;
  }

  /** Whether this is a string, or a number, which passes for one. */
  public final boolean isText() {
    return this instanceof Str || this instanceof Num;
  }

  /** This as a number, if it is one or is a string that spells one. */
  public @Nullable Num asNumber() {
    return null;
  }

  /** The node, among a power of two, at which a table starts to look for this key. */
  int home(int nodes) {
    return 0;
  }
}
