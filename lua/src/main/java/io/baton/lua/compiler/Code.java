package io.baton.lua.compiler;

import io.baton.lua.vm.Instruction;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Op;
import io.baton.lua.vm.Origin;
import io.baton.lua.vm.Prototype;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The instructions of one function as they are emitted. Registers are taken like a stack. */
final class Code {
  final Str chunk;

  /** The lowest register that is not in use. */
  int free;

  private final Expression.Definition function;
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<Value> constants = new ArrayList<>();
  private final Map<Object, Integer> constantOperands = new HashMap<>();
  private final List<Prototype> inner = new ArrayList<>();
  private int registers;
  private int line = 1;

  Code(Str chunk, Expression.Definition function) {
    this.chunk = chunk;
    this.function = function;
  }

  /** Takes some registers, and returns the first. */
  int take(int count) {
    free += count;
    registers = Math.max(registers, free);
    return free - count;
  }

  /** Gives back the registers from this one on, and takes it again. */
  int retake(int register) {
    free = register;
    return take(1);
  }

  /** The operand that stands for a constant. */
  int constant(Value value) {
    Object identity =
        switch (value) {
          case Num number -> number.value();
          case Str string -> string.text();
          default -> value;
        };
    return constantOperands.computeIfAbsent(
        identity,
        _ -> {
          constants.add(value);
          return ~(constants.size() - 1);
        });
  }

  /** Emits an instruction that cannot fail, and returns its address. */
  int emit(Op op, int a, int b, int c) {
    return emit(op, a, b, c, line, List.of());
  }

  int emit(Op op, int a, int b, int c, int sourceLine, List<Origin> origins) {
    line = sourceLine;
    instructions.add(new Instruction(op, a, b, c, line, origins));
    return instructions.size() - 1;
  }

  void move(int register, int operand) {
    if (register != operand) {
      emit(Op.MOVE, register, operand, 0);
    }
  }

  /** The address of the next instruction. */
  int here() {
    return instructions.size();
  }

  /** Makes an earlier jump go to the next instruction. */
  void land(int jump) {
    Instruction old = instructions.get(jump);
    instructions.set(jump, new Instruction(old.op(), old.a(), here(), 0, old.line(), List.of()));
  }

  /** Compiles a function that is defined inside this one, and returns its number. */
  int addInner(Expression.Definition definition) {
    List<Integer> captures = definition.upvalues().stream().map(this::capture).toList();
    inner.add(new Compiler(new Code(chunk, definition)).function(definition, captures));
    return inner.size() - 1;
  }

  Prototype finish(List<Integer> captures) {
    var shape = new Prototype.Shape(function.parameters().size(), function.vararg(), registers);
    return new Prototype(chunk, shape, instructions, constants, inner, captures);
  }

  private int capture(Variable variable) {
    int upvalue = function.upvalues().indexOf(variable);
    return upvalue < 0 ? variable.register : ~upvalue;
  }
}
