package io.baton.lua.vm;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A call in progress. Frames are reused, so that a call allocates nothing. */
final class Frame {
  static final int BYTES = 64;
  static final Value[] NO_VARARGS = {};

  /** The stack slot of the first argument. */
  int base;

  /** The slot after a Lua function's registers, or after a builtin's arguments. */
  int end;

  /** Where the caller wants the results, and how many. */
  int destination;

  int wanted;

  /** The Lua function that runs here, or null for a builtin. */
  @Nullable Closure closure;

  int pc;
  Value[] varargs = NO_VARARGS;

  /** Whether a tail call has erased the caller. */
  boolean lostCaller;

  /** A builtin's next step. */
  @Nullable Routine next;

  /** The step that a builtin takes instead if the call that it waits for fails. */
  @Nullable Routine recovery;

  /** The instruction that is running, or null for a builtin. */
  @Nullable Instruction instruction() {
    return closure == null ? null : closure.prototype.code[Math.max(0, pc - 1)];
  }

  @Nullable Site site() {
    return closure == null
        ? null
        : new Site(closure.prototype.chunk.text(), requireNonNull(instruction()).line());
  }

  void clear() {
    closure = null;
    varargs = NO_VARARGS;
    lostCaller = false;
    next = null;
    recovery = null;
  }

  void trace(Census census) {
    census.reach(closure);
    census.add((long) Coroutine.SLOT_BYTES * varargs.length);
    census.reach(varargs, varargs.length);
    if (next != null) {
      next.trace(census);
    }
  }
}
