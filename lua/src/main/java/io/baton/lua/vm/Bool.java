package io.baton.lua.vm;

/** True or false. */
public final class Bool extends Value {
  public static final Bool TRUE = new Bool();
  public static final Bool FALSE = new Bool();

  private Bool() {}

  public static Bool of(boolean value) {
    return value ? TRUE : FALSE;
  }

  @Override
  public String type() {
    return "boolean";
  }

  @Override
  public String text() {
    return Boolean.toString(isTrue());
  }

  @Override
  int home(int nodes) {
    return isTrue() ? 1 & (nodes - 1) : 0;
  }
}
