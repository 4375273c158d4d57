package io.baton.node.script;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.compiler.Compiler;
import io.baton.lua.library.Libraries;
import io.baton.lua.vm.Closure;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.node.call.Call;
import io.baton.node.host.Environment;
import io.baton.runtime.Clock;

/** A Lua machine with the libraries and the server's API, all of them read-only. */
public final class Engine {
  /** About a millisecond's worth of instructions. */
  public static final int SLICE_FUEL = 100_000;

  private static final Str KEYS = new Str("KEYS");
  private static final Str ARGV = new Str("ARGV");
  private static final double NANOS_PER_SECOND = 1e9;

  private final ScriptMemory memory;
  private final Machine machine;
  private final ServerApi api;
  private final Program.Kind kind;
  private long limitBytes;

  /**
   * What has loaded on a primary must load on its replica, so a library is not refused for want of
   * room.
   */
  private boolean loadingLibrary;

  Engine(ScriptMemory memory, Environment environment, Program.Kind kind) {
    this.memory = memory;
    this.kind = kind;
    this.limitBytes = memory.limitBytes();
    this.machine = new Machine(limitBytes);
    machine.heap().askForRoom(bytes -> loadingLibrary || memory.hasRoom(bytes));
    Clock clock = environment.clock();
    long startNanos = clock.nanos();
    Libraries.install(machine, () -> (clock.nanos() - startNanos) / NANOS_PER_SECOND);
    api = new ServerApi(environment.log());
    ServerApi.publish(machine.globals(), api.forRunning(machine.heap(), kind));
    Libraries.lock(machine.heap(), machine.globals());
    // A library runs with other globals while it loads, and these must still be counted.
    machine.registry().put("globals", machine.globals());
  }

  public Machine machine() {
    return machine;
  }

  /** Compiles a script or a library. */
  Closure compile(String source, String chunk) {
    loadingLibrary = kind == Program.Kind.FUNCTION;
    prepare();
    return Compiler.compile(machine.heap(), Shebang.strip(source), chunk);
  }

  /** Begins a program, with the keys and arguments that follow their count in a call. */
  public void start(Program program, Call call, int firstKey, int keyCount, ScriptCaller caller) {
    loadingLibrary = false;
    api.setCaller(caller);
    prepare();
    Table keys = list(call, firstKey, firstKey + keyCount);
    Table arguments = list(call, firstKey + keyCount, call.count());
    if (program.kind() == Program.Kind.FUNCTION) {
      machine.start(program.body(), keys, arguments);
    } else {
      machine.globals().put(KEYS, keys);
      machine.globals().put(ARGV, arguments);
      machine.start(program.body());
    }
  }

  /** Lets go of all that a program was given and has returned. */
  public void finish(Program program) {
    machine.reset();
    if (program.kind() == Program.Kind.SCRIPT) {
      machine.globals().put(KEYS, NIL);
      machine.globals().put(ARGV, NIL);
    }
  }

  /**
   * The bytes in use. With {@code exact}, garbage is left out, at the cost of counting the rest.
   */
  long usedBytes(boolean exact) {
    if (exact) {
      machine.measure();
    }
    return machine.heap().used();
  }

  private void prepare() {
    long limit = memory.limitBytes();
    if (limit != limitBytes) {
      limitBytes = limit;
      machine.heap().limit(limit);
    }
    machine.measureIfDue();
  }

  private Table list(Call call, int from, int to) {
    Heap heap = machine.heap();
    Table list = new Table(heap, to - from, 0);
    for (int position = from; position < to; position++) {
      heap.checkFits(call.request().length(position));
      heap.checkRoomForCopy(call.request().length(position));
      list.set(position - from + 1, heap.string(LuaText.of(call, position)));
    }
    return list;
  }
}
