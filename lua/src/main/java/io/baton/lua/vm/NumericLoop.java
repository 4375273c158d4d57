package io.baton.lua.vm;

import java.util.BitSet;

/**
 * Runs a loop for as long as its instructions concern numbers alone. Results stay unboxed
 * meanwhile, so a round allocates nothing and stores no reference.
 */
final class NumericLoop {
  private final Heap heap;
  private final double[] numbers = new double[Long.SIZE];

  /** A bit for each register whose value is in {@link #numbers}, and not on the stack. */
  private long unboxed;

  private Value[] stack = Frame.NO_VARARGS;
  private Value[] constants = Frame.NO_VARARGS;
  private int base;

  NumericLoop(Heap heap) {
    this.heap = heap;
  }

  /** Finds the instructions that jump back over nothing but those which can run here. */
  static BitSet endsIn(Instruction[] code, int registers) {
    var ends = new BitSet();
    int firstNumeric = 0;
    for (int at = 0; registers <= Long.SIZE && at < code.length; at++) {
      switch (code[at].op()) {
        case JUMP, FOR_LOOP -> ends.set(at, firstNumeric <= code[at].b() && code[at].b() <= at);
        case MOVE,
            ADD,
            SUBTRACT,
            MULTIPLY,
            DIVIDE,
            MODULO,
            NEGATE,
            EQUAL,
            LESS,
            LESS_EQUAL,
            JUMP_IF,
            JUMP_UNLESS -> {}
        default -> firstNumeric = at + 1;
      }
    }
    return ends;
  }

  /** Leaves the frame at the first instruction that it does not run. */
  void run(Frame frame, Prototype prototype, Value[] values) {
    stack = values;
    constants = prototype.constants;
    base = frame.base;
    int pc = frame.pc;
    long fuel = heap.fuel;
    for (int next; fuel > 0 && (next = step(prototype.code[pc], pc + 1)) >= 0; fuel--) {
      pc = next;
    }
    heap.fuel = fuel;
    frame.pc = pc;
    for (; unboxed != 0; unboxed &= unboxed - 1) {
      int register = Long.numberOfTrailingZeros(unboxed);
      stack[base + register] = new Num(numbers[register]);
    }
    stack = Frame.NO_VARARGS;
    constants = Frame.NO_VARARGS;
  }

  /** Returns where to go on, or -1 if it has left the instruction alone. */
  private int step(Instruction instruction, int next) {
    int a = instruction.a();
    int b = instruction.b();
    int c = instruction.c();
    return switch (instruction.op()) {
      case MOVE -> store(a, number(b), next);
      case ADD -> store(a, number(b) + number(c), next);
      case SUBTRACT -> store(a, number(b) - number(c), next);
      case MULTIPLY -> store(a, number(b) * number(c), next);
      case DIVIDE -> store(a, number(b) / number(c), next);
      case MODULO -> store(a, Num.modulo(number(b), number(c)), next);
      case NEGATE -> store(a, -number(b), next);
      case EQUAL, LESS, LESS_EQUAL -> compare(instruction.op(), a, number(b), number(c), next);
      case JUMP -> b;
      case JUMP_IF -> isTrue(a) ? b : next;
      case JUMP_UNLESS -> isTrue(a) ? next : b;
      case FOR_LOOP -> stepLoop(a) ? b : next;
      default -> -1;
    };
  }

  /** NaN stands for any other value too, and so leaves the instruction to the interpreter. */
  private double number(int operand) {
    if (isUnboxed(operand)) {
      return numbers[operand];
    }
    return Interpreter.operand(operand, stack, base, constants) instanceof Num boxed
        ? boxed.value()
        : Double.NaN;
  }

  private boolean isTrue(int operand) {
    return isUnboxed(operand) || Interpreter.operand(operand, stack, base, constants).isTrue();
  }

  private boolean isUnboxed(int operand) {
    return operand >= 0 && (unboxed >>> operand & 1) != 0;
  }

  private int store(int register, double result, int next) {
    if (Double.isNaN(result)) {
      return -1;
    }
    set(register, result);
    return next;
  }

  private void set(int register, double value) {
    numbers[register] = value;
    unboxed |= 1L << register;
  }

  private int compare(Op op, int register, double x, double y, int next) {
    if (Double.isNaN(x) || Double.isNaN(y)) {
      return -1;
    }
    unboxed &= ~(1L << register);
    stack[base + register] = Bool.of(op == Op.EQUAL ? x == y : op == Op.LESS ? x < y : x <= y);
    return next;
  }

  private boolean stepLoop(int counter) {
    double step = number(counter + 2);
    double next = number(counter) + step;
    boolean within = Interpreter.isWithin(next, number(counter + 1), step);
    if (within) {
      set(counter, next);
      set(counter + 3, next);
    }
    return within;
  }
}
