package io.baton.lua.compiler;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.Instruction;
import io.baton.lua.vm.Op;
import io.baton.lua.vm.Origin;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Value;
import java.util.ArrayList;
import java.util.List;

/** Emits the code of expressions. */
final class ExpressionCompiler {
  /** How many of a constructor's items wait in registers before they are stored. */
  private static final int ITEMS_PER_STORE = 50;

  private final Code code;

  ExpressionCompiler(Code code) {
    this.code = code;
  }

  /** Evaluates to an operand, which takes a new register only if the value is nowhere yet. */
  int operand(Expression expression) {
    return switch (expression) {
      case Expression.Constant(Value value) -> code.constant(value);
      case Expression.Local(Variable variable) ->
          variable.captured ? load(Op.GET_CELL, variable.register) : variable.register;
      case Expression.Upvalue upvalue -> load(Op.GET_UPVALUE, upvalue.index());
      case Expression.Global(String name, int line) -> global(name, line);
      case Expression.Vararg _ -> load(Op.VARARG, 1);
      case Expression.Parenthesized(Expression inner) -> operand(inner);
      case Expression.Unary unary -> unary(unary);
      case Expression.Chain chain -> chain(chain);
      case Expression.Suffixed suffixed -> suffixed(suffixed, Op.CALL, 1);
      case Expression.Constructor(List<Expression.Field> fields) -> constructor(fields);
      case Expression.Definition definition -> load(Op.CLOSURE, code.addInner(definition));
    };
  }

  /** Evaluates into a new register. */
  int push(Expression expression) {
    int register = code.free;
    int operand = operand(expression);
    code.move(code.retake(register), operand);
    return register;
  }

  /** Evaluates a list into new registers, and returns how many or {@link Instruction#ALL}. */
  int pushAll(List<Expression> list) {
    if (list.isEmpty() || !list.getLast().hasManyValues()) {
      list.forEach(this::push);
      return list.size();
    }
    list.subList(0, list.size() - 1).forEach(this::push);
    pushMany(list.getLast(), Instruction.ALL);
    return Instruction.ALL;
  }

  /** Evaluates a list into exactly so many new registers. */
  void pushExactly(List<Expression> list, int count) {
    int end = code.free + count;
    for (int i = 0; i < list.size(); i++) {
      if (i == list.size() - 1 && list.get(i).hasManyValues()) {
        pushMany(list.get(i), Math.max(0, end - code.free));
      } else {
        push(list.get(i));
      }
    }
    while (code.free < end) {
      code.move(code.take(1), code.constant(NIL));
    }
    code.free = end;
  }

  /** Evaluates a call or {@code ...} into a number of new registers. */
  void pushMany(Expression expression, int count) {
    int first =
        expression instanceof Expression.Suffixed call
            ? suffixed(call, Op.CALL, count)
            : load(Op.VARARG, count);
    code.free = first;
    code.take(Math.max(0, count));
  }

  /** Evaluates from left to right. If the last suffix is a call, it is made as specified. */
  int suffixed(Expression.Suffixed expression, Op lastCall, int wanted) {
    int register = code.free;
    int value = operand(expression.first());
    Origin origin = origin(expression.first());
    int remaining = expression.suffixes().size();
    for (Expression.Suffix suffix : expression.suffixes()) {
      boolean last = --remaining == 0;
      switch (suffix) {
        case Expression.Index(Expression key, int line) ->
            code.emit(Op.GET_INDEX, register, value, operand(key), line, List.of(origin));
        case Expression.Call call -> {
          code.retake(register);
          call(call, value, origin, last ? lastCall : Op.CALL, last ? wanted : 1);
        }
      }
      value = code.retake(register);
      origin = origin(suffix);
    }
    return register;
  }

  static Origin origin(Expression expression) {
    return switch (expression) {
      case Expression.Local(Variable variable) -> new Origin("local", variable.name);
      case Expression.Upvalue upvalue -> new Origin("upvalue", upvalue.name());
      case Expression.Global global -> new Origin("global", global.name());
      case Expression.Parenthesized(Expression inner) -> origin(inner);
      case Expression.Suffixed suffixed -> origin(suffixed.suffixes().getLast());
      default -> Origin.UNKNOWN;
    };
  }

  private static Origin origin(Expression.Suffix suffix) {
    if (!(suffix instanceof Expression.Index index)) {
      return Origin.UNKNOWN;
    }
    return new Origin(
        "field", index.key() instanceof Expression.Constant(Str name) ? name.text() : "?");
  }

  /** Calls an operand, or a method of it, in the register that was taken last. */
  private void call(Expression.Call call, int callee, Origin origin, Op op, int wanted) {
    int register = code.free - 1;
    String method = call.method();
    if (method == null) {
      code.move(register, callee);
    } else {
      int self = code.take(1);
      code.move(self, callee);
      int name = code.constant(new Str(method));
      code.emit(Op.GET_INDEX, register, self, name, call.line(), List.of(origin));
    }
    int count =
        pushAll(call.arguments()) == Instruction.ALL ? Instruction.ALL : code.free - register - 1;
    Origin called = method == null ? origin : new Origin("method", method);
    code.emit(op, register, count, wanted, call.line(), List.of(called));
  }

  private int load(Op op, int source) {
    int register = code.take(1);
    code.emit(op, register, source, 0);
    return register;
  }

  private int global(String name, int line) {
    int register = code.take(1);
    code.emit(Op.GET_GLOBAL, register, code.constant(new Str(name)), 0, line, List.of());
    return register;
  }

  private int unary(Expression.Unary unary) {
    int register = code.free;
    int operand = operand(unary.operand());
    code.emit(
        unary.op(), register, operand, operand, unary.line(), List.of(origin(unary.operand())));
    return code.retake(register);
  }

  private int chain(Expression.Chain chain) {
    int register = code.free;
    int left = operand(chain.first());
    Origin origin = origin(chain.first());
    for (Expression.Operation operation : chain.operations()) {
      switch (operation.operator()) {
        case AND, OR -> shortCircuit(register, left, operation);
        case CONCAT -> concatenation(register, left, origin, operation);
        default -> binary(register, left, origin, operation);
      }
      left = code.retake(register);
      origin = Origin.UNKNOWN;
    }
    return register;
  }

  private void shortCircuit(int register, int left, Expression.Operation operation) {
    code.move(code.retake(register), left);
    Op skipRight = operation.operator() == Operator.OR ? Op.JUMP_IF : Op.JUMP_UNLESS;
    int jump = code.emit(skipRight, register, 0, 0);
    code.free = register;
    push(operation.right());
    code.land(jump);
  }

  /** {@code a .. b .. c} nests to the right, but is joined by one instruction. */
  private void concatenation(
      int register, int left, Origin origin, Expression.Operation operation) {
    code.move(code.retake(register), left);
    List<Origin> origins = new ArrayList<>(List.of(origin));
    Expression rest = operation.right();
    while (rest instanceof Expression.Chain(Expression first, List<Expression.Operation> more)
        && more.getLast().operator() == Operator.CONCAT) {
      Expression part =
          more.size() == 1 ? first : new Expression.Chain(first, more.subList(0, more.size() - 1));
      push(part);
      origins.add(origin(part));
      rest = more.getLast().right();
    }
    push(rest);
    origins.add(origin(rest));
    code.emit(Op.CONCAT, register, origins.size(), 0, operation.line(), origins);
  }

  private void binary(int register, int left, Origin origin, Expression.Operation operation) {
    Operator operator = operation.operator();
    int right = operand(operation.right());
    Op op =
        switch (operator) {
          case LESS, GREATER -> Op.LESS;
          case LESS_EQUAL, GREATER_EQUAL -> Op.LESS_EQUAL;
          case EQUAL, NOT_EQUAL -> Op.EQUAL;
          default -> Op.valueOf(operator.name());
        };
    boolean swapped = operator == Operator.GREATER || operator == Operator.GREATER_EQUAL;
    List<Origin> origins = List.of(origin, origin(operation.right()));
    code.emit(
        op, register, swapped ? right : left, swapped ? left : right, operation.line(), origins);
    if (operator == Operator.NOT_EQUAL) {
      code.emit(Op.NOT, register, register, 0);
    }
  }

  private int constructor(List<Expression.Field> fields) {
    int table = code.take(1);
    int items = (int) fields.stream().filter(field -> field.key() == null).count();
    boolean open =
        items > 0 && fields.getLast().key() == null && fields.getLast().value().hasManyValues();
    code.emit(Op.NEW_TABLE, table, open ? items - 1 : items, fields.size() - items);
    int stored = 0;
    for (Expression.Field field : open ? fields.subList(0, fields.size() - 1) : fields) {
      if (field.key() != null) {
        int mark = code.free;
        int key = operand(field.key());
        code.emit(Op.SET_INDEX, table, key, operand(field.value()), field.line(), List.of());
        code.free = mark;
      } else if (push(field.value()) == table + ITEMS_PER_STORE) {
        code.emit(Op.SET_ITEMS, table, ITEMS_PER_STORE, stored);
        stored += ITEMS_PER_STORE;
        code.retake(table);
      }
    }
    if (open) {
      pushMany(fields.getLast().value(), Instruction.ALL);
      code.emit(Op.SET_ITEMS, table, Instruction.ALL, stored);
    } else if (stored < items) {
      code.emit(Op.SET_ITEMS, table, items - stored, stored);
    }
    return code.retake(table);
  }
}
