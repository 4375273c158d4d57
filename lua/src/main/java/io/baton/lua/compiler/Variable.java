package io.baton.lua.compiler;

/** A local variable. */
final class Variable {
  final String name;
  boolean used;

  /** Whether an inner function uses it, in which case its register holds a cell. */
  boolean captured;

  /** Given when its declaration is compiled. */
  int register;

  Variable(String name) {
    this.name = name;
  }
}
