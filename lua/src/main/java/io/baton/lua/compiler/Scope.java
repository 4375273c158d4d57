package io.baton.lua.compiler;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What names mean at the parser's place in one function. */
final class Scope {
  private static final int MAX_LOCALS = 200;
  private static final int MAX_UPVALUES = 60;

  final @Nullable Scope outer;
  final List<Variable> upvalues = new ArrayList<>();
  boolean vararg;
  boolean usesVararg;
  int openLoops;

  private final Tokens tokens;
  private final int line;
  private final List<Variable> visible = new ArrayList<>();

  Scope(@Nullable Scope outer, Tokens tokens, int line) {
    this.outer = outer;
    this.tokens = tokens;
    this.line = line;
  }

  Variable declare(String name) {
    checkRoom(visible, MAX_LOCALS, "local variables");
    visible.add(new Variable(name));
    return visible.getLast();
  }

  List<Variable> declare(List<String> names) {
    return names.stream().map(this::declare).toList();
  }

  int mark() {
    return visible.size();
  }

  /** Hides the variables declared since a {@link #mark}. */
  void close(int mark) {
    visible.subList(mark, visible.size()).clear();
  }

  Expression resolve(String name, int usedAt) {
    Variable local = local(name);
    if (local != null) {
      return new Expression.Local(local);
    }
    Variable shared = capture(name);
    return shared == null
        ? new Expression.Global(name, usedAt)
        : new Expression.Upvalue(name, upvalues.indexOf(shared));
  }

  private @Nullable Variable local(String name) {
    for (Variable variable : visible.reversed()) {
      if (variable.name.equals(name)) {
        variable.used = true;
        return variable;
      }
    }
    return null;
  }

  /** Finds a variable of an enclosing function, and makes it an upvalue of each one between. */
  private @Nullable Variable capture(String name) {
    if (outer == null) {
      return null;
    }
    Variable variable = outer.local(name);
    if (variable == null) {
      variable = outer.capture(name);
    }
    if (variable != null && !upvalues.contains(variable)) {
      checkRoom(upvalues, MAX_UPVALUES, "upvalues");
      variable.captured = true;
      upvalues.add(variable);
    }
    return variable;
  }

  private void checkRoom(List<Variable> variables, int limit, String what) {
    if (variables.size() == limit) {
      String function = outer == null ? "main function" : "function at line " + line;
      throw tokens.limitError(function + " has more than " + limit + " " + what);
    }
  }
}
