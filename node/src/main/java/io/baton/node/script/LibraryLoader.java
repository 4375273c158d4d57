package io.baton.node.script;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.library.Libraries;
import io.baton.lua.vm.Closure;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.LuaFunction;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import io.baton.node.call.CommandException;
import io.baton.node.host.Environment;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a library's code, which may do little but register functions. */
final class LibraryLoader {
  /**
   * Loading is limited in instructions, about half a second's worth, and not in time: what has
   * loaded on a primary must load on a slower replica too.
   */
  private static final int MAX_SLICES = 500;

  private static final long RECOUNT_BYTES = 1 << 20;

  private static final Pattern NAME = Pattern.compile("\\w+");
  private static final String BAD_NAME =
      " names can only contain letters, numbers, or underscores(_) and must be at least one"
          + " character long";
  private static final String REGISTER = "server.register_function";

  private final Engine engine;
  private final Table globals;
  private @Nullable Map<String, Library.Registration> registered;

  /** All that the library being loaded keeps, so that the machine counts it. */
  private Table held;

  private int loads;

  // The last count of what is in use, and what the machine's account said then.
  private long keptBytes;
  private long usedWhenCounted;
  private boolean librariesChanged;

  LibraryLoader(ScriptMemory memory, Environment environment) {
    engine = new Engine(memory, environment, Program.Kind.FUNCTION);
    Heap heap = engine.machine().heap();
    Table api = new ServerApi(environment.log()).forLoading(heap);
    api.define("register_function", this::register);
    Libraries.lock(heap, api);
    held = new Table(heap);
    globals = new Table(heap);
    ServerApi.publish(globals, api);
    Libraries.lock(heap, globals);
  }

  /** The name in a library's shebang. */
  static String nameOf(String code) {
    if (!Shebang.begins(code)) {
      throw new CommandException("ERR Missing library metadata");
    }
    Shebang shebang = Shebang.of(code, "ERR Invalid library metadata");
    String name = null;
    for (String option : shebang.options()) {
      if (!option.toLowerCase(Locale.ROOT).startsWith("name=")) {
        throw new CommandException("ERR Invalid metadata value given: " + option);
      }
      if (name != null) {
        throw new CommandException(
            "ERR Invalid metadata value, name argument was given multiple times");
      }
      name = option.substring("name=".length());
    }
    if (name == null) {
      throw new CommandException("ERR Library name was not given");
    }
    if (!NAME.matcher(name).matches()) {
      throw new CommandException("ERR Library" + BAD_NAME);
    }
    if (!shebang.isLua()) {
      throw new CommandException("ERR Engine '" + shebang.engine() + "' not found");
    }
    return name;
  }

  long usedBytes() {
    return engine.usedBytes(false);
  }

  /**
   * About what the libraries keep. Counting costs no more than what has been allocated since the
   * last time.
   */
  long keptBytes() {
    if (librariesChanged
        || Math.abs(usedBytes() - usedWhenCounted) > Math.max(keptBytes, RECOUNT_BYTES)) {
      keptBytes = engine.machine().reachableBytes();
      usedWhenCounted = usedBytes();
      librariesChanged = false;
    }
    return keptBytes;
  }

  /** The library's memory counts against the limit until it is {@linkplain #release released}. */
  Library load(String name, String code) {
    Map<String, Library.Registration> functions = new LinkedHashMap<>();
    Closure body = compile(code);
    Machine machine = engine.machine();
    Table usualGlobals = machine.globals();
    int serial = ++loads;
    librariesChanged = true;
    Library library = null;
    registered = functions;
    machine.globals(globals);
    try {
      machine.registry().put(new Num(serial), held);
      hold(machine.heap(), code);
      machine.start(body);
      runToEnd(machine);
      if (functions.isEmpty()) {
        throw new CommandException("ERR No functions registered");
      }
      library = new Library(name, code, List.copyOf(functions.values()), serial);
      return library;
    } catch (LuaError error) {
      throw new CommandException("ERR Error registering functions: " + Tables.describe(error));
    } finally {
      registered = null;
      machine.globals(usualGlobals);
      machine.reset();
      if (library == null) {
        machine.registry().put(new Num(serial), NIL);
      }
    }
  }

  void release(Library library) {
    librariesChanged = true;
    engine.machine().registry().put(new Num(library.serial()), NIL);
  }

  private void hold(Heap heap, String text) {
    held.set(held.length() + 1, heap.string(text));
  }

  private Closure compile(String code) {
    try {
      Closure body = engine.compile(code, "@user_function");
      held = new Table(engine.machine().heap());
      return body;
    } catch (LuaError error) {
      throw new CommandException(
          "ERR Error compiling function: " + LuaText.decode(error.getMessage()));
    }
  }

  private static void runToEnd(Machine machine) {
    for (int slices = 1; !machine.run(Engine.SLICE_FUEL); slices++) {
      if (slices == MAX_SLICES) {
        throw new LuaError("FUNCTION LOAD timeout");
      }
    }
  }

  private void register(Invocation call) {
    if (registered == null) {
      throw Tables.failure(call, REGISTER + " can only be called on FUNCTION LOAD command");
    }
    Library.Registration function =
        switch (call.count()) {
          case 1 -> named(call);
          case 2 -> positional(call);
          default -> throw Tables.failure(call, "wrong number of arguments to " + REGISTER);
        };
    if (!NAME.matcher(function.program().name()).matches()) {
      throw new CommandException("ERR Function" + BAD_NAME);
    }
    if (registered.putIfAbsent(function.key(), function) != null) {
      throw new CommandException("ERR Function already exists in the library");
    }
    held.set(held.length() + 1, function.program().body());
    hold(call.heap(), function.program().name());
    hold(call.heap(), String.valueOf(function.description()));
  }

  private Library.Registration positional(Invocation call) {
    if (!call.get(1).isText()) {
      throw Tables.failure(call, "first argument to " + REGISTER + " must be a string");
    }
    if (!(call.get(2) instanceof LuaFunction body)) {
      throw Tables.failure(call, "second argument to " + REGISTER + " must be a function");
    }
    return entry(call.string(1), body, Set.of(), null);
  }

  private Library.Registration named(Invocation call) {
    if (!(call.get(1) instanceof Table table)) {
      throw Tables.failure(
          call,
          "calling "
              + REGISTER
              + " with a single argument is only applicable to Lua table (representing named"
              + " arguments).");
    }
    String name = null;
    String description = null;
    LuaFunction body = null;
    Set<ScriptFlag> flags = Set.of();
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      if (!table.keyAt(at).isText()) {
        throw Tables.failure(call, "named argument key given to " + REGISTER + " is not a string");
      }
      String key = table.keyAt(at).text().toLowerCase(Locale.ROOT);
      Value value = table.valueAt(at);
      switch (key) {
        case "function_name" -> name = text(call, value, key + " argument");
        case "description" -> description = text(call, value, key + " argument");
        case "callback" -> body = callback(call, value);
        case "flags" -> flags = flags(call, value);
        default -> throw Tables.failure(call, "unknown argument given to " + REGISTER);
      }
    }
    if (name == null) {
      throw Tables.failure(call, REGISTER + " must get a function name argument");
    }
    if (body == null) {
      throw Tables.failure(call, REGISTER + " must get a callback argument");
    }
    return entry(name, body, flags, description);
  }

  private Library.Registration entry(
      String name, LuaFunction body, Set<ScriptFlag> flags, @Nullable String description) {
    return new Library.Registration(
        new Program(Program.Kind.FUNCTION, name, new Traits(true, flags), engine, body),
        description);
  }

  private static String text(Invocation call, Value value, String role) {
    if (!value.isText()) {
      throw Tables.failure(call, role + " given to " + REGISTER + " must be a string");
    }
    return value.text();
  }

  private static LuaFunction callback(Invocation call, Value value) {
    if (value instanceof LuaFunction function) {
      return function;
    }
    throw Tables.failure(call, "callback argument given to " + REGISTER + " must be a function");
  }

  private static Set<ScriptFlag> flags(Invocation call, Value value) {
    if (!(value instanceof Table list)) {
      throw Tables.failure(
          call, "flags argument to " + REGISTER + " must be a table representing function flags");
    }
    Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
    for (int index = 1; !list.get(index).isNil(); index++) {
      ScriptFlag flag = ScriptFlag.of(list.get(index).text().toLowerCase(Locale.ROOT));
      if (flag == null) {
        throw Tables.failure(call, "unknown flag given");
      }
      flags.add(flag);
    }
    return flags;
  }
}
