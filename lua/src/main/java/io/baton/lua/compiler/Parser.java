package io.baton.lua.compiler;

import static java.util.Objects.requireNonNull;

import io.baton.lua.vm.Num;
import java.util.ArrayList;
import java.util.List;

/** Parses functions and their statements, by recursive descent. */
final class Parser {
  private static final List<String> BLOCK_ENDS =
      List.of("end", "else", "elseif", "until", Token.END);

  private final Tokens tokens;
  private final ExpressionParser expressions;
  private Scope scope;

  Parser(Tokens tokens) {
    this.tokens = tokens;
    scope = new Scope(null, tokens, 0);
    expressions = new ExpressionParser(tokens, this);
  }

  Scope scope() {
    return scope;
  }

  Expression.Definition chunk() {
    scope.vararg = true;
    List<Statement> body = statements();
    tokens.expect(Token.END);
    return new Expression.Definition(List.of(), true, null, true, List.of(), body);
  }

  /** The parameters and body of a function that starts on a given line. */
  Expression.Definition function(boolean method, int line) {
    Scope inner = new Scope(scope, tokens, line);
    scope = inner;
    List<Variable> parameters = parameters(method);
    Variable packed = inner.vararg ? inner.declare("arg") : null;
    List<Statement> body = statements();
    tokens.expectClosing("end", "function", line);
    scope = requireNonNull(inner.outer);
    return new Expression.Definition(
        parameters, inner.vararg, packed, inner.usesVararg, inner.upvalues, body);
  }

  private List<Variable> parameters(boolean method) {
    List<String> names = new ArrayList<>(method ? List.of("self") : List.of());
    tokens.expect("(");
    if (!tokens.at(")")) {
      do {
        if (tokens.accept("...")) {
          scope.vararg = true;
        } else if (tokens.current().kind() == Token.Kind.NAME) {
          names.add(tokens.name());
        } else {
          throw tokens.error("<name> or '...' expected");
        }
      } while (!scope.vararg && tokens.accept(","));
    }
    tokens.expect(")");
    return scope.declare(names);
  }

  /** Statements up to the end of a block. Their variables stay visible. */
  private List<Statement> statements() {
    tokens.descend();
    List<Statement> body = new ArrayList<>();
    boolean last = false;
    while (!last && !atBlockEnd()) {
      last = tokens.at("return") || tokens.at("break");
      statement(body);
      tokens.accept(";");
    }
    tokens.ascend();
    return body;
  }

  private boolean atBlockEnd() {
    return BLOCK_ENDS.stream().anyMatch(tokens::at);
  }

  private List<Statement> block() {
    int mark = scope.mark();
    List<Statement> body = statements();
    scope.close(mark);
    return body;
  }

  private void statement(List<Statement> body) {
    int line = tokens.current().line();
    if (tokens.accept("local")) {
      local(body);
    } else if (tokens.accept("if")) {
      body.add(conditional(line));
    } else if (tokens.accept("while")) {
      body.add(new Statement.While(expressions.expression(), loopBody("while", line)));
    } else if (tokens.accept("do")) {
      body.add(new Statement.Block(block()));
      tokens.expectClosing("end", "do", line);
    } else if (tokens.accept("for")) {
      body.add(forLoop(line));
    } else if (tokens.accept("repeat")) {
      body.add(repeatLoop(line));
    } else if (tokens.accept("function")) {
      body.add(namedFunction(line));
    } else if (tokens.accept("return")) {
      body.add(
          new Statement.Return(atBlockEnd() || tokens.at(";") ? List.of() : expressions.list()));
    } else if (tokens.accept("break")) {
      if (scope.openLoops == 0) {
        throw tokens.error("no loop to break");
      }
      body.add(new Statement.Break());
    } else {
      body.add(callOrAssignment());
    }
  }

  private void local(List<Statement> body) {
    if (tokens.accept("function")) {
      // Declared first and assigned after, so that the function can call itself.
      Variable variable = scope.declare(tokens.name());
      int line = tokens.current().line();
      body.add(new Statement.Declaration(List.of(variable), List.of()));
      body.add(
          new Statement.Assignment(
              List.of(new Expression.Local(variable)), List.of(function(false, line)), line));
      return;
    }
    List<String> names = names();
    List<Expression> values = tokens.accept("=") ? expressions.list() : List.of();
    body.add(new Statement.Declaration(scope.declare(names), values));
  }

  private List<String> names() {
    List<String> names = new ArrayList<>();
    do {
      names.add(tokens.name());
    } while (tokens.accept(","));
    return names;
  }

  private Statement conditional(int line) {
    List<Statement.Branch> branches = new ArrayList<>();
    do {
      Expression condition = expressions.expression();
      tokens.expect("then");
      branches.add(new Statement.Branch(condition, block()));
    } while (tokens.accept("elseif"));
    List<Statement> otherwise = tokens.accept("else") ? block() : List.of();
    tokens.expectClosing("end", "if", line);
    return new Statement.If(branches, otherwise);
  }

  private Statement forLoop(int line) {
    int mark = scope.mark();
    List<String> names = names();
    Statement loop;
    if (names.size() == 1 && tokens.accept("=")) {
      List<Expression> range = range();
      Variable counter = scope.declare(names.getFirst());
      loop = new Statement.CountedFor(counter, range, loopBody("for", line), line);
    } else if (names.size() > 1 || tokens.at("in")) {
      tokens.expect("in");
      List<Expression> iterator = expressions.list();
      loop = new Statement.IteratedFor(scope.declare(names), iterator, loopBody("for", line), line);
    } else {
      throw tokens.error("'=' or 'in' expected");
    }
    scope.close(mark);
    return loop;
  }

  private List<Expression> range() {
    Expression start = expressions.expression();
    tokens.expect(",");
    Expression limit = expressions.expression();
    Expression step =
        tokens.accept(",") ? expressions.expression() : new Expression.Constant(new Num(1));
    return List.of(start, limit, step);
  }

  private List<Statement> loopBody(String keyword, int line) {
    tokens.expect("do");
    scope.openLoops++;
    List<Statement> body = block();
    scope.openLoops--;
    tokens.expectClosing("end", keyword, line);
    return body;
  }

  private Statement repeatLoop(int line) {
    int mark = scope.mark();
    scope.openLoops++;
    List<Statement> body = statements();
    scope.openLoops--;
    tokens.expectClosing("until", "repeat", line);
    Expression until = expressions.expression();
    scope.close(mark);
    return new Statement.Repeat(body, until);
  }

  private Statement namedFunction(int line) {
    Expression first = expressions.variable();
    List<Expression.Suffix> path = new ArrayList<>();
    while (tokens.accept(".")) {
      path.add(expressions.field());
    }
    boolean method = tokens.accept(":");
    if (method) {
      path.add(expressions.field());
    }
    Expression target = path.isEmpty() ? first : new Expression.Suffixed(first, path);
    return new Statement.Assignment(List.of(target), List.of(function(method, line)), line);
  }

  private Statement callOrAssignment() {
    Expression first = expressions.suffixed();
    if (first.isCall()) {
      return new Statement.Evaluation(first);
    }
    List<Expression> targets = new ArrayList<>(List.of(assignable(first)));
    while (tokens.accept(",")) {
      targets.add(assignable(expressions.suffixed()));
    }
    tokens.expect("=");
    return new Statement.Assignment(targets, expressions.list(), tokens.lastLine());
  }

  private Expression assignable(Expression target) {
    if (!target.isAssignable()) {
      throw tokens.error("syntax error");
    }
    return target;
  }
}
