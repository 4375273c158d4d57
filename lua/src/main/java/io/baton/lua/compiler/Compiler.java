package io.baton.lua.compiler;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.Closure;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Instruction;
import io.baton.lua.vm.Op;
import io.baton.lua.vm.Origin;
import io.baton.lua.vm.Prototype;
import io.baton.lua.vm.Str;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Compiles source, and emits the code of statements. */
public final class Compiler {
  /** Where a value goes: an instruction that lacks only the value. */
  private interface Target {
    void store(int operand);
  }

  private final Code code;
  private final ExpressionCompiler expressions;

  /** For each loop that is open, the jumps that leave it. */
  private final Deque<List<Integer>> exits = new ArrayDeque<>();

  Compiler(Code code) {
    this.code = code;
    expressions = new ExpressionCompiler(code);
  }

  /**
   * Compiles a chunk of source text. There is no binary form.
   *
   * @param chunk its name, as {@code Site} describes
   * @throws LuaError if it is not Lua, or too large for the heap
   */
  public static Closure compile(Heap heap, String source, String chunk) {
    // A long literal is copied several times before it is charged as a token.
    heap.checkRoomForCopy(4L * source.length());
    Expression.Definition main = new Parser(new Tokens(new Lexer(source, chunk), heap)).chunk();
    Compiler compiler = new Compiler(new Code(heap.string(chunk), main));
    return new Closure(heap, compiler.function(main, List.of()));
  }

  Prototype function(Expression.Definition function, List<Integer> captures) {
    bind(function.parameters(), code.take(function.parameters().size()));
    Variable packed = function.packed();
    if (packed != null && packed.used) {
      int register = code.take(1);
      code.emit(function.usesVararg() ? Op.MOVE : Op.PACK_VARARG, register, code.constant(NIL), 0);
      bind(List.of(packed), register);
    }
    block(function.body());
    code.emit(Op.RETURN, 0, 0, 0);
    return code.finish(captures);
  }

  private void block(List<Statement> body) {
    int mark = code.free;
    body.forEach(this::statement);
    code.free = mark;
  }

  private void statement(Statement statement) {
    int mark = code.free;
    switch (statement) {
      case Statement.Declaration(List<Variable> variables, List<Expression> values) -> {
        expressions.pushExactly(values, variables.size());
        bind(variables, mark);
        mark = code.free;
      }
      case Statement.Assignment assignment -> assignment(assignment);
      case Statement.Evaluation(Expression call) -> expressions.pushMany(call, 0);
      case Statement.Block(List<Statement> body) -> block(body);
      case Statement.If conditional -> conditional(conditional);
      case Statement.While loop -> loop(() -> whileLoop(loop));
      case Statement.Repeat loop -> loop(() -> repeatLoop(loop));
      case Statement.CountedFor loop -> loop(() -> countedLoop(loop));
      case Statement.IteratedFor loop -> loop(() -> iteratedLoop(loop));
      case Statement.Return(List<Expression> values) -> returning(values);
      case Statement.Break _ -> exits.getFirst().add(code.emit(Op.JUMP, 0, 0, 0));
    }
    code.free = mark;
  }

  /** Makes variables of the values in the registers from {@code first} on. */
  private void bind(List<Variable> variables, int first) {
    int register = first;
    for (Variable variable : variables) {
      variable.register = register++;
      if (variable.captured) {
        code.emit(Op.NEW_CELL, variable.register, 0, 0);
      }
    }
  }

  private void assignment(Statement.Assignment assignment) {
    int count = assignment.targets().size();
    boolean single = count == 1 && assignment.values().size() == 1;
    List<Target> targets = new ArrayList<>();
    for (Expression target : assignment.targets()) {
      targets.add(target(target, single, assignment.line()));
    }
    if (single) {
      targets.getFirst().store(expressions.operand(assignment.values().getFirst()));
      return;
    }
    int first = code.free;
    expressions.pushExactly(assignment.values(), count);
    for (int i = count - 1; i >= 0; i--) {
      targets.get(i).store(first + i);
    }
  }

  /** Among several targets, a table and key are copied: {@code i, t[i] = ...} uses the old i. */
  private Target target(Expression target, boolean single, int line) {
    return switch (target) {
      case Expression.Local(Variable variable) ->
          value ->
              code.emit(variable.captured ? Op.SET_CELL : Op.MOVE, variable.register, value, 0);
      case Expression.Upvalue upvalue ->
          value -> code.emit(Op.SET_UPVALUE, upvalue.index(), value, 0);
      case Expression.Global global -> {
        int name = code.constant(new Str(global.name()));
        yield value -> code.emit(Op.SET_GLOBAL, name, value, 0, line, List.of());
      }
      default -> {
        Expression.Suffixed field = (Expression.Suffixed) target;
        Expression index = ((Expression.Index) field.suffixes().getLast()).key();
        int table = single ? expressions.operand(field.prefix()) : expressions.push(field.prefix());
        int key = single ? expressions.operand(index) : expressions.push(index);
        List<Origin> origins = List.of(ExpressionCompiler.origin(field.prefix()));
        yield value -> code.emit(Op.SET_INDEX, table, key, value, line, origins);
      }
    };
  }

  private void conditional(Statement.If conditional) {
    List<Integer> toEnd = new ArrayList<>();
    for (Statement.Branch branch : conditional.branches()) {
      int toNext = jumpUnless(branch.condition(), 0);
      block(branch.body());
      toEnd.add(code.emit(Op.JUMP, 0, 0, 0));
      code.land(toNext);
    }
    block(conditional.otherwise());
    toEnd.forEach(code::land);
  }

  private int jumpUnless(Expression condition, int address) {
    int mark = code.free;
    int jump = code.emit(Op.JUMP_UNLESS, expressions.operand(condition), address, 0);
    code.free = mark;
    return jump;
  }

  private void loop(Runnable emitLoop) {
    exits.push(new ArrayList<>());
    emitLoop.run();
    exits.pop().forEach(code::land);
  }

  private void whileLoop(Statement.While loop) {
    int start = code.here();
    exits.getFirst().add(jumpUnless(loop.condition(), 0));
    block(loop.body());
    code.emit(Op.JUMP, 0, start, 0);
  }

  private void repeatLoop(Statement.Repeat loop) {
    int start = code.here();
    loop.body().forEach(this::statement);
    jumpUnless(loop.until(), start);
  }

  private void countedLoop(Statement.CountedFor loop) {
    int state = code.free;
    loop.range().forEach(expressions::push);
    int entry = code.emit(Op.FOR_PREPARE, state, 0, 0, loop.line(), List.of());
    loopBody(List.of(loop.counter()), loop.body(), entry);
    code.emit(Op.FOR_LOOP, state, entry + 1, 0, loop.line(), List.of());
  }

  private void iteratedLoop(Statement.IteratedFor loop) {
    int state = code.free;
    expressions.pushExactly(loop.iterator(), 3);
    int entry = code.emit(Op.JUMP, 0, 0, 0);
    loopBody(loop.variables(), loop.body(), entry);
    code.emit(Op.ITERATE, state, 0, loop.variables().size(), loop.line(), List.of());
    code.emit(Op.ITERATE_LOOP, state, entry + 1, 0);
  }

  /** A for loop is entered by a jump to its test, which is behind its body. */
  private void loopBody(List<Variable> variables, List<Statement> body, int entry) {
    bind(variables, code.take(variables.size()));
    block(body);
    code.land(entry);
  }

  private void returning(List<Expression> values) {
    int first = code.free;
    if (values.size() == 1 && values.getFirst().isCall()) {
      expressions.suffixed((Expression.Suffixed) values.getFirst(), Op.TAIL_CALL, Instruction.ALL);
      code.emit(Op.RETURN, first, Instruction.ALL, 0);
    } else {
      code.emit(Op.RETURN, first, expressions.pushAll(values), 0);
    }
  }
}
