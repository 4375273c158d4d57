package io.baton.lua.library;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Metamethod;
import io.baton.lua.vm.Table;
import java.util.function.DoubleSupplier;

/** Fills a machine's globals. */
public final class Libraries {
  private Libraries() {}

  /**
   * Adds every library to the globals.
   *
   * @param clock seconds, for {@code os.clock}
   */
  public static void install(Machine machine, DoubleSupplier clock) {
    Heap heap = machine.heap();
    Table globals = machine.globals();
    new BaseLibrary(machine).install(globals);
    Table strings = StringLibrary.create(heap);
    machine.stringMetatable().put(Metamethod.INDEX.key(), strings);
    machine.stringMetatable().seal();
    Table os = new Table(heap);
    os.define("clock", call -> call.result(clock.getAsDouble()));
    globals.put("string", strings);
    globals.put("os", os);
    globals.put("table", TableLibrary.create(heap));
    globals.put("math", MathLibrary.create(heap));
    globals.put("coroutine", CoroutineLibrary.create(heap));
    globals.put("bit", BitLibrary.create(heap));
    globals.put("struct", StructLibrary.create(heap));
    globals.put("cjson", JsonLibrary.create(heap));
    globals.put("cmsgpack", MessagePackLibrary.create(heap));
  }

  /** Makes a table read-only with all that it holds, and makes reading a missing name an error. */
  public static void lock(Heap heap, Table globals) {
    Table guard = new Table(heap);
    guard.define("__index", Libraries::refuseMissing);
    globals.metatable(guard);
    guard.seal();
    seal(globals);
  }

  private static void seal(Table table) {
    table.seal();
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      if (table.valueAt(at) instanceof Table inner && !inner.isSealed()) {
        seal(inner);
      }
    }
  }

  private static void refuseMissing(Invocation call) {
    throw call.error(
        call.get(2).isText()
            ? "Script attempted to access nonexistent global variable '" + call.string(2) + "'"
            : "Second argument to luaProtectedTableError must be a string or number");
  }
}
