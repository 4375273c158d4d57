package io.baton.lua.vm;

/** A function written in Java. */
public final class Builtin extends LuaFunction {
  final Routine routine;

  public Builtin(Heap heap, Routine routine) {
    super(heap, BYTES);
    this.routine = routine;
  }

  @Override
  void trace(Census census) {
    census.add(BYTES);
    routine.trace(census);
  }
}
