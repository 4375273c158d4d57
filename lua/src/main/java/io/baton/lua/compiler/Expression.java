package io.baton.lua.compiler;

import io.baton.lua.vm.Op;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression. What the source can repeat without nesting, such as {@code a + b + c} or {@code
 * a.b.c}, is a list here, so that the tree is no deeper than the nesting limit.
 */
sealed interface Expression {
  record Constant(Value value) implements Expression {}

  record Vararg() implements Expression {}

  record Local(Variable variable) implements Expression {}

  record Upvalue(String name, int index) implements Expression {}

  record Global(String name, int line) implements Expression {}

  /** Gives one value, whatever is inside. */
  record Parenthesized(Expression inner) implements Expression {}

  record Unary(Op op, Expression operand, int line) implements Expression {}

  /** Operations that apply from left to right. */
  record Chain(Expression first, List<Operation> operations) implements Expression {}

  record Operation(Operator operator, Expression right, int line) {}

  record Suffixed(Expression first, List<Suffix> suffixes) implements Expression {
    /** All but the last suffix. */
    Expression prefix() {
      return suffixes.size() == 1
          ? first
          : new Suffixed(first, suffixes.subList(0, suffixes.size() - 1));
    }
  }

  sealed interface Suffix {}

  record Index(Expression key, int line) implements Suffix {}

  record Call(@Nullable String method, List<Expression> arguments, int line) implements Suffix {}

  record Constructor(List<Field> fields) implements Expression {}

  /** Without a key, the next item of the list. */
  record Field(@Nullable Expression key, Expression value, int line) {}

  /**
   * A function's definition.
   *
   * @param packed the variable {@code arg}, which a function with extra arguments has
   */
  record Definition(
      List<Variable> parameters,
      boolean vararg,
      @Nullable Variable packed,
      boolean usesVararg,
      List<Variable> upvalues,
      List<Statement> body)
      implements Expression {}

  default boolean isCall() {
    return this instanceof Suffixed suffixed && suffixed.suffixes().getLast() instanceof Call;
  }

  default boolean hasManyValues() {
    return isCall() || this instanceof Vararg;
  }

  default boolean isAssignable() {
    return this instanceof Suffixed
        ? !isCall()
        : this instanceof Local || this instanceof Upvalue || this instanceof Global;
  }

  static Constant string(String text) {
    return new Constant(new Str(text));
  }
}
