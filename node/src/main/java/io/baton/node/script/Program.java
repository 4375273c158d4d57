package io.baton.node.script;

import io.baton.lua.vm.LuaFunction;

/** A script or a function, ready to run. */
public record Program(Kind kind, String name, Traits traits, Engine engine, LuaFunction body) {
  /** Named as the command that manages it. */
  public enum Kind {
    SCRIPT,
    FUNCTION
  }
}
