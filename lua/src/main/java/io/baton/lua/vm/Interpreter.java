package io.baton.lua.vm;

/**
 * Runs the instructions of one Lua function. Each has its common case here; whatever may call
 * another function leaves the loop, since the machine must go on in that function's frame.
 */
final class Interpreter {
  private static final Str COUNT = new Str("n");

  private final Heap heap;
  private final Operators operators;
  private final NumericLoop numericLoop;

  Interpreter(Heap heap, Operators operators) {
    this.heap = heap;
    this.operators = operators;
    this.numericLoop = new NumericLoop(heap);
  }

  /** Returns when the fuel is spent, or when the frame or the stack may have changed. */
  void execute(Coroutine thread, Frame frame, Closure closure, Table globals) {
    Instruction[] code = closure.prototype.code;
    Value[] constants = closure.prototype.constants;
    Value[] stack = thread.stack;
    int base = frame.base;
    while (--heap.fuel >= 0) {
      Instruction instruction = code[frame.pc++];
      int a = base + instruction.a();
      int b = instruction.b();
      int c = instruction.c();
      switch (instruction.op()) {
        case MOVE -> stack[a] = operand(b, stack, base, constants);
        case NEW_CELL -> stack[a] = new Cell(heap, stack[a]);
        case GET_CELL -> stack[a] = ((Cell) stack[base + b]).value;
        case SET_CELL -> ((Cell) stack[a]).value = operand(b, stack, base, constants);
        case GET_UPVALUE -> stack[a] = closure.upvalues[b].value;
        case SET_UPVALUE ->
            closure.upvalues[instruction.a()].value = operand(b, stack, base, constants);
        case GET_GLOBAL -> {
          if (!get(thread, globals, constants[~b], a)) {
            return;
          }
        }
        case GET_INDEX -> {
          Value key = operand(c, stack, base, constants);
          if (!get(thread, operand(b, stack, base, constants), key, a)) {
            return;
          }
        }
        case SET_GLOBAL -> {
          Value name = constants[~instruction.a()];
          operators.assign(thread, globals, name, operand(b, stack, base, constants));
          return;
        }
        case SET_INDEX -> {
          Value target = operand(instruction.a(), stack, base, constants);
          Value key = operand(b, stack, base, constants);
          Value value = operand(c, stack, base, constants);
          if (!(target instanceof Table table) || table.metatable() != null) {
            operators.assign(thread, target, key, value);
            return;
          }
          table.set(key, value);
        }
        case NEW_TABLE -> stack[a] = new Table(heap, b, c);
        case SET_ITEMS -> ((Table) stack[a]).setItems(c, stack, a + 1, count(thread, a + 1, b));
        case ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, POWER, NEGATE -> {
          Value left = operand(b, stack, base, constants);
          Value right = operand(c, stack, base, constants);
          if (!(left instanceof Num x && right instanceof Num y)) {
            operators.arithmetic(thread, instruction.op(), left, right, a);
            return;
          }
          stack[a] = new Num(Operators.calculate(instruction.op(), x.value(), y.value()));
        }
        case EQUAL -> {
          Value left = operand(b, stack, base, constants);
          Value right = operand(c, stack, base, constants);
          if (left instanceof Table x && right instanceof Table y) {
            operators.equal(thread, x, y, a);
            return;
          }
          stack[a] = Bool.of(operators.same(left, right));
        }
        case LESS, LESS_EQUAL -> {
          boolean orEqual = instruction.op() == Op.LESS_EQUAL;
          Value left = operand(b, stack, base, constants);
          Value right = operand(c, stack, base, constants);
          if (!(left instanceof Num x && right instanceof Num y)) {
            operators.less(thread, left, right, orEqual, a);
            return;
          }
          stack[a] = Bool.of(orEqual ? x.value() <= y.value() : x.value() < y.value());
        }
        case NOT -> stack[a] = Bool.of(!operand(b, stack, base, constants).isTrue());
        case LENGTH -> stack[a] = length(operand(b, stack, base, constants), instruction);
        case CONCAT -> {
          operators.concatenate(thread, a, b);
          return;
        }
        case JUMP -> jump(frame, closure.prototype, stack, b);
        case JUMP_IF, JUMP_UNLESS -> {
          boolean condition = operand(instruction.a(), stack, base, constants).isTrue();
          if (condition == (instruction.op() == Op.JUMP_IF)) {
            frame.pc = b;
          }
        }
        case CALL, TAIL_CALL -> {
          thread.top = a + 1 + count(thread, a + 1, b);
          if (instruction.op() == Op.TAIL_CALL && stack[a] instanceof Closure callee) {
            replace(thread, frame, callee, a + 1);
          } else {
            operators.call(thread, a, a, c);
          }
          return;
        }
        case RETURN -> {
          thread.leave(a, count(thread, a, b));
          return;
        }
        case FOR_PREPARE -> {
          prepareLoop(stack, a);
          frame.pc = b;
        }
        case FOR_LOOP -> {
          if (stepLoop(stack, a)) {
            jump(frame, closure.prototype, stack, b);
          }
        }
        case ITERATE -> {
          thread.place(stack, a, 3, a + 3, 3);
          operators.call(thread, a + 3, a + 3, c);
          return;
        }
        case ITERATE_LOOP -> {
          if (!stack[a + 3].isNil()) {
            stack[a + 2] = stack[a + 3];
            frame.pc = b;
          }
        }
        case CLOSURE -> stack[a] = instantiate(closure, closure.prototype.inner[b], stack, base);
        case VARARG -> {
          thread.place(frame.varargs, 0, frame.varargs.length, a, b);
          heap.spend(frame.varargs.length / 8);
          return;
        }
        case PACK_VARARG -> stack[a] = pack(frame.varargs);
      }
    }
  }

  private void jump(Frame frame, Prototype prototype, Value[] stack, int target) {
    boolean numeric = prototype.endsNumericLoop.get(frame.pc - 1);
    frame.pc = target;
    if (numeric) {
      numericLoop.run(frame, prototype, stack);
    }
  }

  static Value operand(int operand, Value[] stack, int base, Value[] constants) {
    return operand < 0 ? constants[~operand] : stack[base + operand];
  }

  private static int count(Coroutine thread, int from, int count) {
    return count == Instruction.ALL ? thread.top - from : count;
  }

  /** Indexes a value, and answers whether no metatable was involved. */
  private boolean get(Coroutine thread, Value target, Value key, int destination) {
    if (target instanceof Table table) {
      Value value = table.get(key);
      if (!value.isNil() || table.metatable() == null) {
        thread.stack[destination] = value;
        return true;
      }
    }
    operators.index(thread, target, key, destination);
    return false;
  }

  private static Num length(Value value, Instruction instruction) {
    return switch (value) {
      case Str string -> new Num(string.length());
      case Table table -> new Num(table.length());
      default -> throw instruction.origin(0).misuse("get length of", value);
    };
  }

  private static void replace(Coroutine thread, Frame frame, Closure callee, int arguments) {
    thread.place(thread.stack, arguments, thread.top - arguments, frame.base, Instruction.ALL);
    thread.drop();
    thread.enter(callee, frame.base, frame.destination, frame.wanted);
    frame.lostCaller = true;
  }

  private static void prepareLoop(Value[] stack, int counter) {
    Num start = loopNumber(stack[counter], "initial value");
    stack[counter + 1] = loopNumber(stack[counter + 1], "limit");
    Num step = loopNumber(stack[counter + 2], "step");
    stack[counter + 2] = step;
    stack[counter] = new Num(start.value() - step.value());
  }

  private static Num loopNumber(Value value, String role) {
    Num number = value.asNumber();
    if (number == null) {
      throw LuaError.fault("'for' " + role + " must be a number");
    }
    return number;
  }

  private static boolean stepLoop(Value[] stack, int counter) {
    double step = ((Num) stack[counter + 2]).value();
    double limit = ((Num) stack[counter + 1]).value();
    double next = ((Num) stack[counter]).value() + step;
    boolean within = isWithin(next, limit, step);
    if (within) {
      stack[counter] = new Num(next);
      stack[counter + 3] = stack[counter];
    }
    return within;
  }

  static boolean isWithin(double counter, double limit, double step) {
    return step > 0 ? counter <= limit : counter >= limit;
  }

  private Closure instantiate(Closure outer, Prototype prototype, Value[] stack, int base) {
    Cell[] upvalues = new Cell[prototype.captures.length];
    for (int i = 0; i < upvalues.length; i++) {
      int capture = prototype.captures[i];
      upvalues[i] = capture < 0 ? outer.upvalues[~capture] : (Cell) stack[base + capture];
    }
    return new Closure(heap, prototype, upvalues);
  }

  private Table pack(Value[] values) {
    Table table = new Table(heap, values.length, 1);
    table.setItems(0, values, 0, values.length);
    table.put(COUNT, new Num(values.length));
    return table;
  }
}
