package io.baton.lua.compiler;

import java.util.List;

/** A statement. */
sealed interface Statement {
  record Declaration(List<Variable> variables, List<Expression> values) implements Statement {}

  record Assignment(List<Expression> targets, List<Expression> values, int line)
      implements Statement {}

  record Evaluation(Expression call) implements Statement {}

  record Block(List<Statement> body) implements Statement {}

  record If(List<Branch> branches, List<Statement> otherwise) implements Statement {}

  record Branch(Expression condition, List<Statement> body) {}

  record While(Expression condition, List<Statement> body) implements Statement {}

  record Repeat(List<Statement> body, Expression until) implements Statement {}

  /** The range is the start, the limit and the step. */
  record CountedFor(Variable counter, List<Expression> range, List<Statement> body, int line)
      implements Statement {}

  record IteratedFor(
      List<Variable> variables, List<Expression> iterator, List<Statement> body, int line)
      implements Statement {}

  record Return(List<Expression> values) implements Statement {}

  record Break() implements Statement {}
}
