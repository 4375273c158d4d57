package io.baton.lua.vm;

import java.util.BitSet;

/**
 * Runs a loop for as long as its instructions concern numbers alone. Results stay unboxed
 * meanwhile, so a round allocates nothing. NaN stands for every other value too, and an instruction
 * that meets or makes one is left to the interpreter.
 */
final class NumericLoop {
  private final Heap heap;
  private final double[] registers = new double[Long.SIZE];

  NumericLoop(Heap heap) {
    this.heap = heap;
  }

  /** Finds the instructions that jump back over nothing but those which can run here. */
  static BitSet endsIn(Instruction[] code, int registers) {
    var ends = new BitSet();
    int firstNumeric = 0;
    for (int at = 0; registers <= Long.SIZE && at < code.length; at++) {
      Op op = code[at].op();
      if (op == Op.JUMP || op == Op.FOR_LOOP) {
        ends.set(at, firstNumeric <= code[at].b() && code[at].b() <= at);
      } else if (!isArithmetic(op)
          && !isComparison(op)
          && op != Op.JUMP_IF
          && op != Op.JUMP_UNLESS) {
        firstNumeric = at + 1;
      }
    }

    return ends;
  }

  static double unbox(Value value) {
    return value instanceof Num number ? number.value() : Double.NaN;
  }

  /** Leaves the frame at the first instruction that it does not run. */
  void run(Frame frame, Prototype prototype, Value[] stack) {
    for (int i = 0; i < prototype.shape.registers(); i++) {
      registers[i] = unbox(stack[frame.base + i]);
    }
    for (long changed = compute(frame, prototype, stack); changed != 0; changed &= changed - 1) {
      int register = Long.numberOfTrailingZeros(changed);
      stack[frame.base + register] = new Num(registers[register]);
    }
  }

  /** Returns a bit for each register whose number is not on the stack. */
  private long compute(Frame frame, Prototype prototype, Value[] stack) {
    double[] r = registers;
    double[] k = prototype.numericConstants;
    long changed = 0;
    int pc = frame.pc;
    int fuel = (int) Math.min(heap.fuel, Integer.MAX_VALUE);
    int left = fuel;
    for (; left > 0; left--) {
      Instruction instruction = prototype.code[pc];
      Op op = instruction.op();
      int a = instruction.a();
      int b = instruction.b();
      if (isArithmetic(op)) {
        double x = operand(b, r, k);
        double result =
            op == Op.MOVE ? x : Operators.calculate(op, x, operand(instruction.c(), r, k));
        if (Double.isNaN(result)) {
          break;
        }
        r[a] = result;
        changed |= 1L << a;
        pc++;
      } else if (op == Op.FOR_LOOP) {
        double next = r[a] + r[a + 2];
        boolean within = Interpreter.isWithin(next, r[a + 1], r[a + 2]);
        if (within) {
          r[a] = next;
          r[a + 3] = next;
          changed |= 0b1001L << a;
        }
        pc = within ? b : pc + 1;
      } else if (op == Op.JUMP) {
        pc = b;
      } else if (op == Op.JUMP_IF || op == Op.JUMP_UNLESS) {
        boolean truth =
            !Double.isNaN(operand(a, r, k))
                || Interpreter.operand(a, stack, frame.base, prototype.constants).isTrue();
        pc = truth == (op == Op.JUMP_IF) ? b : pc + 1;
      } else if (isComparison(op)) {
        double x = operand(b, r, k);
        double y = operand(instruction.c(), r, k);
        if (Double.isNaN(x) || Double.isNaN(y)) {
          break;
        }
        stack[frame.base + a] = Bool.of(op == Op.EQUAL ? x == y : op == Op.LESS ? x < y : x <= y);
        r[a] = Double.NaN;
        changed &= ~(1L << a);
        pc++;
      } else {
        break;
      }
    }
    heap.fuel -= fuel - left;
    frame.pc = pc;
    return changed;
  }

  private static double operand(int operand, double[] registers, double[] constants) {
    return operand < 0 ? constants[~operand] : registers[operand];
  }

  /** A power is left out, since it can make a number of NaN. */
  private static boolean isArithmetic(Op op) {
    return op == Op.ADD
        || op == Op.SUBTRACT
        || op == Op.MULTIPLY
        || op == Op.DIVIDE
        || op == Op.MODULO
        || op == Op.NEGATE
        || op == Op.MOVE;
  }

  private static boolean isComparison(Op op) {
    return op == Op.EQUAL || op == Op.LESS || op == Op.LESS_EQUAL;
  }
}
