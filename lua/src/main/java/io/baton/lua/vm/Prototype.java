package io.baton.lua.vm;

import java.util.BitSet;
import java.util.List;

/** A compiled function. It is immutable, and belongs to no machine. */
public final class Prototype {
  private static final int BYTES = 128;
  private static final int INSTRUCTION_BYTES = 80;

  /**
   * What a call needs to know.
   *
   * @param registers how many the function uses, its parameters first
   */
  public record Shape(int parameters, boolean vararg, int registers) {}

  final Str chunk;
  final Shape shape;
  final Instruction[] code;
  final Value[] constants;
  final double[] numericConstants;
  final Prototype[] inner;

  /** The instructions that jump back over what a {@link NumericLoop} can run. */
  final BitSet endsNumericLoop;

  /**
   * For each upvalue, a register x of the enclosing function, or its upvalue ~x if x is negative.
   */
  final int[] captures;

  public Prototype(
      Str chunk,
      Shape shape,
      List<Instruction> code,
      List<Value> constants,
      List<Prototype> inner,
      List<Integer> captures) {
    this.chunk = chunk;
    this.shape = shape;
    this.code = code.toArray(Instruction[]::new);
    this.constants = constants.toArray(Value[]::new);
    this.numericConstants = constants.stream().mapToDouble(NumericLoop::unbox).toArray();
    this.inner = inner.toArray(Prototype[]::new);
    this.captures = captures.stream().mapToInt(Integer::intValue).toArray();
    endsNumericLoop = NumericLoop.endsIn(this.code, shape.registers());
  }

  void trace(Census census) {
    if (census.isNew(this)) {
      census.add(BYTES + (long) INSTRUCTION_BYTES * code.length);
      census.reach(chunk);
      census.reach(constants, constants.length);
      for (Prototype function : inner) {
        function.trace(census);
      }
    }
  }
}
