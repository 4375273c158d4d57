package io.baton.lua.vm;

/**
 * What an {@link Instruction} does with its operands a, b and c. R(x) is a register. V(x) is a
 * register too, or constant ~x if x is negative. A count may be {@link Instruction#ALL}.
 */
public enum Op {
  /** R(a) = V(b). */
  MOVE,
  /** R(a) = a new cell that holds R(a). */
  NEW_CELL,
  /** R(a) = the content of the cell in R(b). */
  GET_CELL,
  /** The content of the cell in R(a) = V(b). */
  SET_CELL,
  /** R(a) = upvalue b. */
  GET_UPVALUE,
  /** Upvalue a = V(b). */
  SET_UPVALUE,
  /** R(a) = the global named V(b). */
  GET_GLOBAL,
  /** The global named V(a) = V(b). */
  SET_GLOBAL,
  /** R(a) = V(b)[V(c)]. */
  GET_INDEX,
  /** V(a)[V(b)] = V(c). */
  SET_INDEX,
  /** R(a) = a table with room for b items and c fields. */
  NEW_TABLE,
  /** Stores the b registers after R(a) in that table, behind its first c items. */
  SET_ITEMS,
  /** R(a) = V(b) + V(c), and so on for the operators down to LESS_EQUAL. */
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  MODULO,
  POWER,
  EQUAL,
  LESS,
  LESS_EQUAL,
  /** R(a) = -V(b), and likewise for NOT and LENGTH. */
  NEGATE,
  NOT,
  LENGTH,
  /** R(a) = the b registers from R(a), joined. */
  CONCAT,
  /** Goes to instruction b. */
  JUMP,
  /** Goes to b if V(a) is true. */
  JUMP_IF,
  /** Goes to b unless V(a) is true. */
  JUMP_UNLESS,
  /** Calls R(a) with the b registers after it, and leaves c results from R(a) on. */
  CALL,
  /** As CALL, but a Lua function takes the place of the caller. */
  TAIL_CALL,
  /** Returns the b registers from R(a). */
  RETURN,
  /** Checks the start, limit and step in R(a) to R(a+2), steps back once and goes to b. */
  FOR_PREPARE,
  /** Steps R(a) and, while it is within the limit, copies it to R(a+3) and goes to b. */
  FOR_LOOP,
  /** Calls R(a) with R(a+1) and R(a+2), and leaves c results from R(a+3) on. */
  ITERATE,
  /** Unless R(a+3) is nil, copies it to R(a+2) and goes to b. */
  ITERATE_LOOP,
  /** R(a) = a closure of inner function b. */
  CLOSURE,
  /** Leaves b of the extra arguments from R(a) on. */
  VARARG,
  /** R(a) = the table {@code arg} of the extra arguments, which 5.1 keeps from 5.0. */
  PACK_VARARG
}
