package io.baton.lua;

import io.baton.lua.compiler.Compiler;
import io.baton.lua.library.Libraries;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Value;

/** A machine with the libraries, for tests. */
final class Sandbox {
  static final int MEMORY_BYTES = 8 << 20;

  final Machine machine = new Machine(MEMORY_BYTES);

  Sandbox() {
    Libraries.install(machine, () -> 12.5);
    Libraries.lock(machine.heap(), machine.globals());
  }

  /** What a chunk returns, or its error, after running it with so much fuel at a time. */
  String run(String source, int fuel) {
    try {
      start(source);
      boolean done = false;
      while (!done) {
        done = machine.run(fuel);
      }
      return machine.result().text();
    } catch (LuaError error) {
      return "error: " + error.getMessage();
    }
  }

  String run(String source) {
    return run(source, 10_000);
  }

  void start(String source) {
    machine.measureIfDue();
    machine.start(Compiler.compile(machine.heap(), source, "=t"));
  }

  Value call(String source, Value... arguments) {
    machine.start(Compiler.compile(machine.heap(), source, "=t"), arguments);
    boolean done = false;
    while (!done) {
      done = machine.run(Integer.MAX_VALUE);
    }
    return machine.result();
  }
}
