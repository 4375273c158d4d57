package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A stack of values and of calls. A script's main body runs in one too. */
public final class Coroutine extends Reference {
  /** Named as {@code coroutine.status} names them. */
  public enum Status {
    SUSPENDED,
    RUNNING,
    NORMAL,
    DEAD
  }

  static final int SLOT_BYTES = 20;
  private static final int MAX_CALL_DEPTH = 20_000;
  private static final int FIRST_SLOTS = 32;
  private static final int FIRST_FRAMES = 8;
  private static final int BYTES = 96;

  private final Heap heap;
  private Frame[] frames = new Frame[0];

  /** Slots that hold no live value may be null or stale. */
  Value[] stack = new Value[FIRST_SLOTS];

  /** The slot after the last of a variable number of arguments or results. */
  int top;

  int depth;
  Status status = Status.SUSPENDED;
  @Nullable Coroutine resumer;

  public Coroutine(Heap heap, Value body) {
    super(heap, BYTES + FIRST_SLOTS * SLOT_BYTES);
    this.heap = heap;
    push(body);
  }

  @Override
  public String type() {
    return "thread";
  }

  public Status status() {
    return status;
  }

  Frame frame() {
    return frames[depth - 1];
  }

  /** The frame some levels below the running one, if the stack is that deep. */
  @Nullable Frame caller(int levels) {
    return levels < depth ? frames[depth - 1 - levels] : null;
  }

  void push(Value value) {
    reserve(top + 1);
    stack[top++] = value;
  }

  void reserve(int slots) {
    if (slots > stack.length) {
      int size = Math.max(slots, 2 * stack.length);
      heap.charge((long) SLOT_BYTES * (size - stack.length));
      stack = Arrays.copyOf(stack, size);
    }
  }

  /** Starts a call whose arguments are in the slots from {@code base} up to the top. */
  void enter(LuaFunction function, int base, int destination, int wanted) {
    if (depth == frames.length) {
      addFrames();
    }
    Frame frame = frames[depth];
    frame.base = base;
    frame.destination = destination;
    frame.wanted = wanted;
    if (function instanceof Closure closure) {
      bindParameters(frame, closure.prototype.shape);
      frame.closure = closure;
      frame.pc = 0;
    } else {
      frame.end = top;
      frame.next = ((Builtin) function).routine;
    }
    depth++;
  }

  /** Ends the running call, and hands its caller some values. */
  void leave(int from, int count) {
    Frame frame = frame();
    place(stack, from, count, frame.destination, frame.wanted);
    drop();
  }

  void drop() {
    frames[--depth].clear();
  }

  /** Copies values to the stack, cut or padded with nils to the number wanted, and sets the top. */
  void place(Value[] source, int from, int count, int destination, int wanted) {
    int placed = wanted == Instruction.ALL ? count : wanted;
    reserve(destination + placed);
    for (int i = 0; i < placed; i++) {
      stack[destination + i] = i < count ? source[from + i] : NIL;
    }
    top = destination + placed;
  }

  /** Forgets every call and value. Only a stack of the first size is worth keeping. */
  void clear() {
    while (depth > 0) {
      drop();
    }
    top = 0;
    if (stack.length > FIRST_SLOTS) {
      stack = new Value[FIRST_SLOTS];
    } else {
      Arrays.fill(stack, NIL);
    }
  }

  @Override
  void trace(Census census) {
    census.add(BYTES + (long) SLOT_BYTES * stack.length + (long) Frame.BYTES * frames.length);
    census.reach(resumer);
    int live = top;
    for (int i = 0; i < depth; i++) {
      frames[i].trace(census);
      live = Math.max(live, frames[i].end);
    }
    census.reach(stack, live);
    if (census.tidies) {
      // What is not counted must not be kept either.
      Arrays.fill(stack, live, stack.length, NIL);
    }
  }

  private void bindParameters(Frame frame, Prototype.Shape shape) {
    frame.end = frame.base + shape.registers();
    reserve(frame.end);
    int firstExtra = frame.base + shape.parameters();
    if (shape.vararg() && top > firstExtra) {
      heap.charge((long) SLOT_BYTES * (top - firstExtra));
      frame.varargs = Arrays.copyOfRange(stack, firstExtra, top);
    }
    while (top < firstExtra) {
      stack[top++] = NIL;
    }
  }

  private void addFrames() {
    if (depth == MAX_CALL_DEPTH) {
      throw LuaError.fault("stack overflow");
    }
    int size = Math.clamp(2L * depth, FIRST_FRAMES, MAX_CALL_DEPTH);
    heap.charge((long) Frame.BYTES * (size - depth));
    frames = Arrays.copyOf(frames, size);
    for (int i = depth; i < size; i++) {
      frames[i] = new Frame();
    }
  }
}
