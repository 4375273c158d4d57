package io.baton.lua.vm;

/** A function written in Lua, with the variables that it shares with those around it. */
public final class Closure extends LuaFunction {
  final Prototype prototype;
  final Cell[] upvalues;

  /** A whole chunk, which has nothing around it. */
  public Closure(Heap heap, Prototype prototype) {
    this(heap, prototype, new Cell[0]);
  }

  Closure(Heap heap, Prototype prototype, Cell[] upvalues) {
    super(heap, BYTES + 4L * upvalues.length);
    this.prototype = prototype;
    this.upvalues = upvalues;
  }

  @Override
  void trace(Census census) {
    census.add(BYTES + 4L * upvalues.length);
    census.reach(upvalues, upvalues.length);
    prototype.trace(census);
  }
}
