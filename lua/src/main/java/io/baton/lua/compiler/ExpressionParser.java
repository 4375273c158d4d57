package io.baton.lua.compiler;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Op;
import io.baton.lua.vm.Str;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses expressions, by precedence climbing. */
final class ExpressionParser {
  private final Tokens tokens;
  private final Parser parser;

  ExpressionParser(Tokens tokens, Parser parser) {
    this.tokens = tokens;
    this.parser = parser;
  }

  Expression expression() {
    return boundTighterThan(0);
  }

  List<Expression> list() {
    List<Expression> expressions = new ArrayList<>();
    do {
      expressions.add(expression());
    } while (tokens.accept(","));
    return expressions;
  }

  Expression variable() {
    return parser.scope().resolve(tokens.name(), tokens.lastLine());
  }

  Expression.Index field() {
    return new Expression.Index(Expression.string(tokens.name()), tokens.lastLine());
  }

  /** A name or parentheses, and the indexes and calls that follow. */
  Expression suffixed() {
    Expression first = primary();
    List<Expression.Suffix> suffixes = new ArrayList<>();
    while (true) {
      if (tokens.accept(".")) {
        suffixes.add(field());
      } else if (tokens.at("[")) {
        suffixes.add(new Expression.Index(bracketed(), tokens.lastLine()));
      } else if (tokens.accept(":")) {
        suffixes.add(call(tokens.name()));
      } else if (tokens.at("(") || tokens.at("{") || tokens.current().value() instanceof Str) {
        suffixes.add(call(null));
      } else {
        return suffixes.isEmpty() ? first : new Expression.Suffixed(first, suffixes);
      }
    }
  }

  private Expression boundTighterThan(int binding) {
    tokens.descend();
    Expression first = unary();
    List<Expression.Operation> operations = new ArrayList<>();
    Operator operator;
    while ((operator = Operator.of(tokens.current())) != null && operator.leftBinding > binding) {
      tokens.take();
      Expression right = boundTighterThan(operator.rightBinding);
      operations.add(new Expression.Operation(operator, right, tokens.lastLine()));
    }
    tokens.ascend();
    return operations.isEmpty() ? first : new Expression.Chain(first, operations);
  }

  private Expression unary() {
    Op op;
    if (tokens.accept("not")) {
      op = Op.NOT;
    } else if (tokens.accept("-")) {
      op = Op.NEGATE;
    } else if (tokens.accept("#")) {
      op = Op.LENGTH;
    } else {
      return simple();
    }
    Expression operand = boundTighterThan(Operator.UNARY_BINDING);
    if (op == Op.NEGATE && operand instanceof Expression.Constant(Num number)) {
      return new Expression.Constant(new Num(-number.value()));
    }
    return new Expression.Unary(op, operand, tokens.lastLine());
  }

  private Expression simple() {
    if (tokens.current().kind() == Token.Kind.LITERAL || tokens.at("nil")) {
      return new Expression.Constant(tokens.take().value());
    }
    if (tokens.at("true") || tokens.at("false")) {
      return new Expression.Constant(Bool.of(tokens.take().is("true")));
    }
    if (tokens.at("...")) {
      return vararg();
    }
    if (tokens.accept("function")) {
      return parser.function(false, tokens.current().line());
    }
    return tokens.at("{") ? constructor() : suffixed();
  }

  private Expression vararg() {
    if (!parser.scope().vararg) {
      throw tokens.error("cannot use '...' outside a vararg function");
    }
    tokens.take();
    parser.scope().usesVararg = true;
    return new Expression.Vararg();
  }

  private Expression primary() {
    if (tokens.current().kind() == Token.Kind.NAME) {
      return variable();
    }
    if (!tokens.at("(")) {
      throw tokens.error("unexpected symbol");
    }
    int line = tokens.take().line();
    Expression inner = expression();
    tokens.expectClosing(")", "(", line);
    return new Expression.Parenthesized(inner);
  }

  private Expression bracketed() {
    tokens.expect("[");
    Expression key = expression();
    tokens.expect("]");
    return key;
  }

  private Expression.Call call(@Nullable String method) {
    int line = tokens.current().line();
    if (tokens.at("{") || tokens.current().value() instanceof Str) {
      return new Expression.Call(method, List.of(simple()), line);
    }
    if (!tokens.at("(")) {
      throw tokens.error("function arguments expected");
    }
    if (line != tokens.lastLine()) {
      throw tokens.error("ambiguous syntax (function call x new statement)");
    }
    tokens.take();
    List<Expression> arguments = tokens.at(")") ? List.of() : list();
    tokens.expectClosing(")", "(", line);
    return new Expression.Call(method, arguments, line);
  }

  private Expression constructor() {
    int line = tokens.take().line();
    List<Expression.Field> fields = new ArrayList<>();
    while (!tokens.at("}")) {
      Expression key = fieldKey();
      if (key != null) {
        tokens.expect("=");
      }
      fields.add(new Expression.Field(key, expression(), tokens.lastLine()));
      if (!tokens.accept(",") && !tokens.accept(";")) {
        break;
      }
    }
    tokens.expectClosing("}", "{", line);
    return new Expression.Constructor(fields);
  }

  private @Nullable Expression fieldKey() {
    if (tokens.current().kind() == Token.Kind.NAME && tokens.following().is("=")) {
      return Expression.string(tokens.name());
    }
    return tokens.at("[") ? bracketed() : null;
  }
}
