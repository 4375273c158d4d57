package io.baton.lua.vm;

/** A function, written in Lua or in Java. */
public abstract class LuaFunction extends Reference {
  static final int BYTES = 48;

  LuaFunction(Heap heap, long bytes) {
    super(heap, bytes);
  }

  @Override
  public final String type() {
    return "function";
  }
}
