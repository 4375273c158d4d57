package io.baton.lua.vm;

/**
 * One step of a builtin. A step never calls Lua and waits: it asks its {@link Invocation} for the
 * call and names the step that takes the answer. The Java stack therefore stays flat, and the
 * machine can stop between any two steps.
 */
@FunctionalInterface
public interface Routine {
  void run(Invocation call);

  /** Reports the memory that this keeps between steps, apart from the builtin's arguments. */
  default void trace(Census census) {}
}
