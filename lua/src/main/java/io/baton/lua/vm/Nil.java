package io.baton.lua.vm;

/** The absence of a value. */
public final class Nil extends Value {
  public static final Nil NIL = new Nil();

  private Nil() {}

  @Override
  public String type() {
    return "nil";
  }

  @Override
  public String text() {
    return "nil";
  }
}
