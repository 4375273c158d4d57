package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What a step of a builtin sees: its arguments, numbered from 1, and the answers of the call that
 * it last asked for. A step either gives results, or ends by asking for one thing and naming the
 * next step. One instance serves every call, so a builtin must not keep it.
 */
public final class Invocation {
  /** The most values that a builtin may return, as in 5.1. */
  public static final int MAX_RESULTS = 8000;

  private final Machine machine;
  private final Operators operators;
  private Coroutine thread;
  private Frame frame = new Frame();

  /** The stack holds the arguments, then the answers, then from this slot on the results. */
  private int firstResult;

  private boolean waiting;

  Invocation(Machine machine, Operators operators, Coroutine thread) {
    this.machine = machine;
    this.operators = operators;
    this.thread = thread;
  }

  void step(Coroutine running, Frame builtin) {
    thread = running;
    frame = builtin;
    firstResult = thread.top;
    waiting = false;
    frame.recovery = null;
    requireNonNull(frame.next).run(this);
    if (!waiting) {
      heap().spend(thread.top - firstResult);
      thread.leave(firstResult, thread.top - firstResult);
    }
  }

  public Heap heap() {
    return machine.heap();
  }

  public int count() {
    return frame.end - frame.base;
  }

  /** An argument, or nil if there are fewer. */
  public Value get(int position) {
    return position <= count() ? thread.stack[frame.base + position - 1] : NIL;
  }

  /** An argument that must be given, even if as nil. */
  public Value any(int position) {
    check(position <= count(), position, "value expected");
    return get(position);
  }

  public double number(int position) {
    return numeric(position).value();
  }

  public long integer(int position) {
    return numeric(position).toLong();
  }

  public long integer(int position, long fallback) {
    return get(position).isNil() ? fallback : integer(position);
  }

  public String string(int position) {
    if (!get(position).isText()) {
      throw wrongType(position, "string");
    }
    return get(position).text();
  }

  public String string(int position, String fallback) {
    return get(position).isNil() ? fallback : string(position);
  }

  public Table table(int position) {
    if (get(position) instanceof Table table) {
      return table;
    }
    throw wrongType(position, "table");
  }

  public LuaFunction function(int position) {
    if (get(position) instanceof LuaFunction function) {
      return function;
    }
    throw wrongType(position, "function");
  }

  /** As {@link Value#asNumber}, and pays for reading a long string. */
  public @Nullable Num asNumber(Value value) {
    operators.spendOn(value);
    return value.asNumber();
  }

  public @Nullable Table metatable(Value value) {
    return operators.metatable(value);
  }

  /** Adds a result. */
  public void result(Value value) {
    thread.push(value);
  }

  public void result(double number) {
    result(new Num(number));
  }

  public void result(boolean truth) {
    result(Bool.of(truth));
  }

  public void result(String text) {
    result(heap().string(text));
  }

  /** Adds the arguments from a position on to the results. */
  public void returnArguments(int from) {
    int count = Math.max(0, count() - from + 1);
    thread.place(thread.stack, frame.base + from - 1, count, thread.top, Instruction.ALL);
  }

  public void returnAnswers() {
    thread.place(thread.stack, frame.end, firstResult - frame.end, thread.top, Instruction.ALL);
  }

  /** The first answer, or nil. */
  public Value answer() {
    return firstResult > frame.end ? thread.stack[frame.end] : NIL;
  }

  /** Lets the machine stop here if its fuel is spent. */
  public void pause(Routine then) {
    await(then);
  }

  /** Calls the first value with the others. */
  public void call(Routine then, Value... call) {
    await(then);
    thread.place(call, 0, call.length, frame.end, Instruction.ALL);
    operators.call(thread, frame.end, frame.end, Instruction.ALL);
  }

  /**
   * Calls the first of {@code count} arguments, from a position on, with the others. If that fails,
   * the error is the answer for {@code recovery}.
   */
  public void callProtected(int from, int count, Routine then, Routine recovery) {
    await(then);
    frame.recovery = recovery;
    thread.place(thread.stack, frame.base + from - 1, count, frame.end, Instruction.ALL);
    operators.call(thread, frame.end, frame.end, Instruction.ALL);
  }

  /** As {@link #call}; if that fails, the error is the answer for {@code recovery}. */
  public void callProtected(Routine then, Routine recovery, Value... call) {
    frame.recovery = recovery;
    call(then, call);
  }

  /** Asks for {@code table[key]}, metamethods included. */
  public void index(Table table, Value key, Routine then) {
    await(then);
    thread.push(NIL);
    operators.index(thread, table, key, frame.end);
  }

  /** Asks whether one value is less than another, which are not both numbers. */
  public void less(Value left, Value right, Routine then) {
    await(then);
    thread.push(NIL);
    operators.less(thread, left, right, false, frame.end);
  }

  /** The coroutine that is running, or nil in the script's main body. */
  public Value coroutine() {
    return thread.resumer == null ? NIL : thread;
  }

  /** Runs a suspended coroutine, with the arguments from a position on, until it yields or ends. */
  public void resume(Coroutine target, int from, Routine then, Routine recovery) {
    await(then);
    frame.recovery = recovery;
    machine.resume(target, frame.base + from - 1, count() - from + 1);
  }

  /** Yields the arguments. The answers are what the coroutine is resumed with. */
  public void suspend(Routine then) {
    if (thread.resumer == null) {
      throw new LuaError("attempt to yield across metamethod/C-call boundary");
    }
    await(then);
    machine.handBack(Coroutine.Status.SUSPENDED, frame.base, count());
  }

  /** The position of a caller, the direct one being level 1; empty if it is not Lua. */
  public String where(int level) {
    Frame callee = thread.caller(level - 1);
    Frame caller = thread.caller(level);
    Site site = caller == null || callee == null || callee.lostCaller ? null : caller.site();
    return site == null ? "" : site.prefix();
  }

  /** An error that names the line from which the builtin was called. */
  public LuaError error(String message) {
    return new LuaError(heap().string(where(1) + message));
  }

  public void check(boolean condition, int position, String complaint) {
    if (!condition) {
      throw badArgument(position, complaint);
    }
  }

  public LuaError badArgument(int position, String complaint) {
    Origin callee = Operators.origin(caller(), 0);
    int written = callee.kind().equals("method") ? position - 1 : position;
    return error(
        written == 0
            ? "calling '" + callee.name() + "' on bad self (" + complaint + ")"
            : "bad argument #" + written + " to '" + callee.name() + "' (" + complaint + ")");
  }

  public LuaError wrongType(int position, String expected) {
    String found = position <= count() ? get(position).type() : "no value";
    return badArgument(position, expected + " expected, got " + found);
  }

  @Nullable Frame caller() {
    return thread.caller(1);
  }

  private Num numeric(int position) {
    Num number = asNumber(get(position));
    if (number == null) {
      throw wrongType(position, "number");
    }
    return number;
  }

  private void await(Routine then) {
    waiting = true;
    frame.next = then;
    thread.top = frame.end;
  }
}
