package io.baton.lua.compiler;

import org.jspecify.annotations.Nullable;

/** A binary operator. It takes the operand on each side from operators that bind less tightly. */
enum Operator {
  OR("or", 1, 1),
  AND("and", 2, 2),
  LESS("<", 3, 3),
  LESS_EQUAL("<=", 3, 3),
  GREATER(">", 3, 3),
  GREATER_EQUAL(">=", 3, 3),
  EQUAL("==", 3, 3),
  NOT_EQUAL("~=", 3, 3),
  CONCAT("..", 5, 4),
  ADD("+", 6, 6),
  SUBTRACT("-", 6, 6),
  MULTIPLY("*", 7, 7),
  DIVIDE("/", 7, 7),
  MODULO("%", 7, 7),
  POWER("^", 10, 9);

  static final int UNARY_BINDING = 8;

  private final String symbol;
  final int leftBinding;
  final int rightBinding;

  Operator(String symbol, int leftBinding, int rightBinding) {
    this.symbol = symbol;
    this.leftBinding = leftBinding;
    this.rightBinding = rightBinding;
  }

  static @Nullable Operator of(Token token) {
    for (Operator operator : values()) {
      if (token.is(operator.symbol)) {
        return operator;
      }
    }
    return null;
  }
}
