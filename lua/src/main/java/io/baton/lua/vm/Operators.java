package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;

import org.jspecify.annotations.Nullable;

/**
 * The operators in full: coercions, metamethods and faults. Each either writes its result to a
 * stack slot, or starts the call that will.
 */
final class Operators {
  private static final int MAX_INDEX_CHAIN = 100;
  private static final int BYTES_COMPARED_PER_FUEL = 64;

  private final Heap heap;
  private final Table stringMetatable;

  /** These two call their first argument with the others, and make a boolean of the answer. */
  private final Builtin affirm;

  private final Builtin deny;
  private final Builtin concatenation;

  Operators(Heap heap, Table stringMetatable) {
    this.heap = heap;
    this.stringMetatable = stringMetatable;
    affirm = verdict(heap, true);
    deny = verdict(heap, false);
    concatenation = new Builtin(heap, call -> fold(call, call.count() - 1, call.get(call.count())));
  }

  @Nullable Table metatable(Value value) {
    if (value instanceof Table table) {
      return table.metatable();
    }
    return value instanceof Str ? stringMetatable : null;
  }

  /** Calls the value in a slot with those above it, up to the top. */
  void call(Coroutine thread, int slot, int destination, int wanted) {
    Value callee = thread.stack[slot];
    if (callee instanceof LuaFunction function) {
      thread.enter(function, slot + 1, destination, wanted);
    } else if (handler(callee, Metamethod.CALL) instanceof LuaFunction function) {
      thread.enter(function, slot, destination, wanted);
    } else {
      throw origin(thread.frame(), 0).misuse("call", callee);
    }
  }

  void index(Coroutine thread, Value target, Value key, int destination) {
    for (int hops = 0; hops < MAX_INDEX_CHAIN; hops++) {
      Value value = target instanceof Table table ? table.get(key) : NIL;
      Value handler = value.isNil() ? handler(target, Metamethod.INDEX) : NIL;
      if (handler.isNil()) {
        checkIndexable(thread, target, hops);
        thread.stack[destination] = value;
        return;
      }
      if (handler instanceof LuaFunction) {
        invoke(thread, destination, 1, handler, target, key);
        return;
      }
      target = handler;
    }
    throw LuaError.fault("loop in gettable");
  }

  void assign(Coroutine thread, Value target, Value key, Value value) {
    for (int hops = 0; hops < MAX_INDEX_CHAIN; hops++) {
      Value handler = handler(target, Metamethod.NEWINDEX);
      if (target instanceof Table table
          && (handler.isNil() || table.isSealed() || !table.get(key).isNil())) {
        table.set(key, value);
        return;
      }
      checkIndexable(thread, target, hops);
      if (handler instanceof LuaFunction) {
        invoke(thread, thread.frame().end, 0, handler, target, key, value);
        return;
      }
      target = handler;
    }
    throw LuaError.fault("loop in settable");
  }

  static double calculate(Op op, double x, double y) {
    return switch (op) {
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case MODULO -> x - Math.floor(x / y) * y;
      case POWER -> Num.power(x, y);
      default -> -x;
    };
  }

  void arithmetic(Coroutine thread, Op op, Value left, Value right, int destination) {
    spendOn(left);
    spendOn(right);
    Num x = left.asNumber();
    Num y = right.asNumber();
    if (x != null && y != null) {
      thread.stack[destination] = new Num(calculate(op, x.value(), y.value()));
      return;
    }
    Value handler = eitherHandler(left, right, metamethod(op));
    if (handler.isNil()) {
      throw origin(thread.frame(), x == null ? 0 : 1)
          .misuse("perform arithmetic on", x == null ? left : right);
    }
    invoke(thread, destination, 1, handler, left, right);
  }

  boolean same(Value left, Value right) {
    spendOn(left);
    return left.sameAs(right);
  }

  void equal(Coroutine thread, Table left, Table right, int destination) {
    Value handler = left.sameAs(right) ? NIL : sharedHandler(left, right, Metamethod.EQ);
    if (handler.isNil()) {
      thread.stack[destination] = Bool.of(left.sameAs(right));
    } else {
      invoke(thread, destination, 1, affirm, handler, left, right);
    }
  }

  void less(Coroutine thread, Value left, Value right, boolean orEqual, int destination) {
    if (left instanceof Str && right instanceof Str) {
      spendOn(left);
      int order = left.text().compareTo(right.text());
      thread.stack[destination] = Bool.of(orEqual ? order <= 0 : order < 0);
      return;
    }
    if (!left.type().equals(right.type())) {
      throw LuaError.fault("attempt to compare " + left.type() + " with " + right.type());
    }
    Value lessOrEqual = orEqual ? sharedHandler(left, right, Metamethod.LE) : NIL;
    Value less = sharedHandler(left, right, Metamethod.LT);
    if (!lessOrEqual.isNil()) {
      invoke(thread, destination, 1, affirm, lessOrEqual, left, right);
    } else if (less.isNil()) {
      throw LuaError.fault("attempt to compare two " + left.type() + " values");
    } else if (orEqual) {
      invoke(thread, destination, 1, deny, less, right, left);
    } else {
      invoke(thread, destination, 1, affirm, less, left, right);
    }
  }

  /** Joins the values in some slots, and leaves the result in the first. */
  void concatenate(Coroutine thread, int from, int count) {
    Buffer joined = new Buffer(heap);
    for (int slot = from; slot < from + count; slot++) {
      if (!thread.stack[slot].isText()) {
        thread.top = from + count;
        thread.enter(concatenation, from, from, 1);
        return;
      }
      joined.add(thread.stack[slot].text());
    }
    thread.stack[from] = joined.finish();
  }

  /** Joins argument {@code last} to what is on its right, and goes on leftwards. */
  private void fold(Invocation call, int last, Value right) {
    if (last == 0) {
      call.result(right);
      return;
    }
    Value left = call.get(last);
    if (left.isText() && right.isText()) {
      Buffer joined = new Buffer(heap);
      joined.add(left.text());
      joined.add(right.text());
      fold(call, last - 1, joined.finish());
      return;
    }
    Value handler = eitherHandler(left, right, Metamethod.CONCAT);
    if (handler.isNil()) {
      LuaError fault =
          origin(call.caller(), left.isText() ? last : last - 1)
              .misuse("concatenate", left.isText() ? right : left);
      throw call.error(fault.getMessage());
    }
    call.call(then -> fold(then, last - 1, then.answer()), handler, left, right);
  }

  private static Builtin verdict(Heap heap, boolean expected) {
    Routine judge = call -> call.result(call.answer().isTrue() == expected);
    return new Builtin(heap, call -> call.call(judge, call.get(1), call.get(2), call.get(3)));
  }

  private void invoke(Coroutine thread, int destination, int wanted, Value... call) {
    int slot = thread.frame().end;
    thread.place(call, 0, call.length, slot, Instruction.ALL);
    call(thread, slot, destination, wanted);
  }

  private Value handler(Value value, Metamethod event) {
    return event.in(metatable(value));
  }

  private Value eitherHandler(Value left, Value right, Metamethod event) {
    Value handler = handler(left, event);
    return handler.isNil() ? handler(right, event) : handler;
  }

  private Value sharedHandler(Value left, Value right, Metamethod event) {
    Value handler = handler(left, event);
    return handler.sameAs(handler(right, event)) ? handler : NIL;
  }

  void spendOn(Value operand) {
    if (operand instanceof Str string) {
      heap.spend(string.length() / BYTES_COMPARED_PER_FUEL);
    }
  }

  private static void checkIndexable(Coroutine thread, Value target, int hops) {
    if (!(target instanceof Table)) {
      throw (hops == 0 ? origin(thread.frame(), 0) : Origin.UNKNOWN).misuse("index", target);
    }
  }

  static Origin origin(@Nullable Frame frame, int operand) {
    Instruction instruction = frame == null ? null : frame.instruction();
    return instruction == null ? Origin.UNKNOWN : instruction.origin(operand);
  }

  private static Metamethod metamethod(Op op) {
    return switch (op) {
      case ADD -> Metamethod.ADD;
      case SUBTRACT -> Metamethod.SUB;
      case MULTIPLY -> Metamethod.MUL;
      case DIVIDE -> Metamethod.DIV;
      case MODULO -> Metamethod.MOD;
      case POWER -> Metamethod.POW;
      default -> Metamethod.UNM;
    };
  }
}
