package io.baton.lua.vm;

import java.util.List;

/**
 * One step of a compiled function.
 *
 * @param origins where the operands came from, in the order that the source has them
 */
public record Instruction(Op op, int a, int b, int c, int line, List<Origin> origins) {
  /** As a count: every value that the call or {@code ...} in question has. */
  public static final int ALL = -1;

  Origin origin(int operand) {
    return operand < origins.size() ? origins.get(operand) : Origin.UNKNOWN;
  }
}
