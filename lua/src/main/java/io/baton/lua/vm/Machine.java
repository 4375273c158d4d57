package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;
import static java.util.Objects.requireNonNull;

/**
 * One Lua state. It runs one call at a time, a little at a time: {@link #start} it, then {@link
 * #run} until that answers true. Between two runs all of the call's state is in this object, so it
 * can wait for any time or be {@linkplain #reset dropped}.
 */
public final class Machine {
  private final Heap heap;
  private final Operators operators;
  private final Interpreter interpreter;
  private final Invocation invocation;
  private final Table registry;
  private final Table stringMetatable;
  private final Coroutine main;
  private Table globals;
  private Coroutine current;

  public Machine(long memoryLimitBytes) {
    heap = new Heap(memoryLimitBytes, this::reachableBytes);
    registry = new Table(heap);
    stringMetatable = new Table(heap);
    globals = new Table(heap);
    main = new Coroutine(heap, NIL);
    current = main;
    operators = new Operators(heap, stringMetatable);
    interpreter = new Interpreter(heap, operators);
    invocation = new Invocation(this, operators, main);
  }

  public Heap heap() {
    return heap;
  }

  public Table globals() {
    return globals;
  }

  /** Changes the globals of every function. */
  public void globals(Table table) {
    globals = table;
  }

  /** Where the host keeps values between calls, so that their memory is counted. */
  public Table registry() {
    return registry;
  }

  public Table stringMetatable() {
    return stringMetatable;
  }

  public void start(LuaFunction function, Value... arguments) {
    reset();
    main.place(arguments, 0, arguments.length, 0, Instruction.ALL);
    main.enter(function, 0, 0, 1);
  }

  /**
   * Runs about as many instructions as there is fuel, or fewer.
   *
   * @return whether the call has returned
   * @throws LuaError if it failed, and is over
   */
  public boolean run(int fuel) {
    heap.fuel = fuel;
    while (main.depth > 0) {
      try {
        measureIfDue();
        if (heap.isOutOfFuel()) {
          return false;
        }
        step();
      } catch (LuaError error) {
        unwind(error);
      }
    }
    return true;
  }

  /** The first value that the finished call returned. */
  public Value result() {
    return main.stack[0];
  }

  /** Drops the call, finished or not, and its result. */
  public void reset() {
    while (current.resumer != null) {
      current.clear();
      returnToResumer(Coroutine.Status.DEAD);
    }
    main.clear();
  }

  /**
   * Lets the account forget garbage. A host calls this before it allocates outside a run.
   *
   * @throws LuaError if more than the limit is reachable
   */
  public void measureIfDue() {
    if (heap.needsMeasuring()) {
      measure();
    }
    heap.beginJavaStep();
  }

  /** As {@link #measureIfDue}, due or not. */
  public void measure() {
    heap.measured(count(heap.newCensus(/* tidies= */ true)));
  }

  /** Counts what is in use, and changes nothing. */
  public long reachableBytes() {
    return count(heap.newCensus(/* tidies= */ false));
  }

  private long count(Census census) {
    census.reach(registry);
    census.reach(globals);
    census.reach(current);
    return census.total();
  }

  /** Switches to a suspended coroutine, and gives it the current one's values from a slot on. */
  void resume(Coroutine target, int from, int count) {
    target.place(current.stack, from, count, target.top, Instruction.ALL);
    current.status = Coroutine.Status.NORMAL;
    target.status = Coroutine.Status.RUNNING;
    target.resumer = current;
    current = target;
    if (target.depth == 0) {
      operators.call(target, 0, 0, Instruction.ALL);
    }
  }

  /** Switches back, and gives the resumer the current coroutine's values from a slot on. */
  void handBack(Coroutine.Status status, int from, int count) {
    Value[] values = current.stack;
    returnToResumer(status);
    current.place(values, from, count, current.frame().end, Instruction.ALL);
  }

  private void returnToResumer(Coroutine.Status status) {
    Coroutine resumer = requireNonNull(current.resumer);
    current.status = status;
    current.resumer = null;
    current = resumer;
    current.status = Coroutine.Status.RUNNING;
  }

  private void step() {
    heap.spend(1);
    if (current.depth == 0) {
      handBack(Coroutine.Status.DEAD, 0, current.top);
      return;
    }
    Frame frame = current.frame();
    if (frame.closure != null) {
      heap.beginLuaStep();
      interpreter.execute(current, frame, frame.closure, globals);
    } else {
      invocation.step(current, frame);
    }
  }

  /** Drops calls until one of them takes the error, and throws it if none does. */
  private void unwind(LuaError thrown) {
    LuaError error = locate(thrown);
    while (!error.isFatal() && (current.depth > 0 || current.resumer != null)) {
      if (current.depth == 0) {
        returnToResumer(Coroutine.Status.DEAD);
      }
      Frame frame = current.frame();
      if (frame.recovery != null) {
        frame.next = frame.recovery;
        current.top = frame.end;
        current.push(error.value());
        return;
      }
      current.drop();
    }
    reset();
    throw error;
  }

  private LuaError locate(LuaError error) {
    for (int level = 0; level < current.depth; level++) {
      Site site = requireNonNull(current.caller(level)).site();
      if (site != null) {
        LuaError located =
            level == 0 && error.kind == LuaError.Kind.FAULT
                ? new LuaError(heap.string(site.prefix() + error.getMessage()))
                : error;
        located.site(site);
        return located;
      }
    }
    return error;
  }
}
