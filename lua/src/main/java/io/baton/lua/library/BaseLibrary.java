package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.compiler.Compiler;
import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Builtin;
import io.baton.lua.vm.Census;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Metamethod;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.Objects;

/** The global functions. */
final class BaseLibrary {
  private static final Str ERROR_FIELD = new Str("err");
  private static final int BYTES_PER_KILOBYTE = 1024;

  /** What 5.1's collector starts with, as both its pause and its step multiplier. */
  private static final int COLLECTOR_SETTING = 200;

  private final Machine machine;

  BaseLibrary(Machine machine) {
    this.machine = machine;
  }

  void install(Table globals) {
    Heap heap = machine.heap();
    Builtin next = new Builtin(heap, BaseLibrary::next);
    Builtin nextItem = new Builtin(heap, BaseLibrary::nextItem);
    globals.put("_G", globals);
    globals.put("_VERSION", new Str("Lua 5.1"));
    globals.put("next", next);
    globals.define("pairs", call -> iterate(call, next, NIL));
    globals.define("ipairs", call -> iterate(call, nextItem, new Num(0)));
    globals.define("type", call -> call.result(call.any(1).type()));
    globals.define("tostring", BaseLibrary::toText);
    globals.define("tonumber", BaseLibrary::toNumber);
    globals.define("select", BaseLibrary::select);
    globals.define("unpack", BaseLibrary::unpack);
    globals.define("rawequal", call -> call.result(call.any(1).sameAs(call.any(2))));
    globals.define("rawget", call -> call.result(call.table(1).get(call.any(2))));
    globals.define("rawset", BaseLibrary::rawSet);
    globals.define("getmetatable", BaseLibrary::getMetatable);
    globals.define("setmetatable", BaseLibrary::setMetatable);
    globals.define("assert", BaseLibrary::assertTrue);
    globals.define("error", BaseLibrary::raise);
    globals.define("pcall", BaseLibrary::protectedCall);
    globals.define("xpcall", BaseLibrary::handledCall);
    globals.define(
        "loadstring", call -> load(call, call.string(1), call.string(2, call.string(1))));
    globals.define("load", call -> new Loader(heap).read(call));
    globals.define("gcinfo", call -> call.result(Math.floor(kilobytes())));
    globals.define("collectgarbage", this::collectGarbage);
  }

  static void succeed(Invocation call) {
    call.result(true);
    call.returnAnswers();
  }

  static void fail(Invocation call) {
    call.result(false);
    call.result(call.answer());
  }

  private static void iterate(Invocation call, Builtin step, Value start) {
    call.result(step);
    call.result(call.table(1));
    call.result(start);
  }

  private static void next(Invocation call) {
    Table table = call.table(1);
    int cursor = table.advance(table.cursorOf(call.get(2)));
    if (cursor == Table.END) {
      call.result(NIL);
    } else {
      call.result(table.keyAt(cursor));
      call.result(table.valueAt(cursor));
    }
  }

  private static void nextItem(Invocation call) {
    int index = (int) call.integer(2) + 1;
    Value item = call.table(1).get(index);
    if (!item.isNil()) {
      call.result(index);
      call.result(item);
    }
  }

  private static void toText(Invocation call) {
    Value value = call.any(1);
    Value handler = Metamethod.TOSTRING.in(call.metatable(value));
    if (handler.isNil()) {
      call.result(value instanceof Str ? value : call.heap().string(value.text()));
    } else {
      call.call(then -> then.result(then.answer()), handler, value);
    }
  }

  private static void toNumber(Invocation call) {
    long base = call.integer(2, 10);
    if (base == 10) {
      call.result(Objects.<Value>requireNonNullElse(call.asNumber(call.any(1)), NIL));
      return;
    }
    String text = call.string(1).strip();
    call.check(base >= 2 && base <= Character.MAX_RADIX, 2, "base out of range");
    call.heap().spend(text.length());
    boolean prefixed = base == 16 && text.regionMatches(true, 0, "0x", 0, 2);
    try {
      long bits = Long.parseUnsignedLong(text.substring(prefixed ? 2 : 0), (int) base);
      call.result(BinaryNumbers.unsigned(bits));
    } catch (NumberFormatException notANumber) {
      call.result(NIL);
    }
  }

  private static void select(Invocation call) {
    if (call.get(1) instanceof Str selector && selector.text().startsWith("#")) {
      call.result(call.count() - 1);
      return;
    }
    int index = (int) call.integer(1);
    int skipped = index < 0 ? call.count() + index : Math.min(index, call.count());
    call.check(skipped >= 1, 1, "index out of range");
    call.returnArguments(skipped + 1);
  }

  private static void unpack(Invocation call) {
    Table table = call.table(1);
    long first = (int) call.integer(2, 1);
    long last = (int) call.integer(3, table.length());
    if (last - first + 1 + call.count() > Invocation.MAX_RESULTS) {
      throw call.error("too many results to unpack");
    }
    for (long index = first; index <= last; index++) {
      call.result(table.get((int) index));
    }
  }

  private static void rawSet(Invocation call) {
    call.table(1).set(call.any(2), call.any(3));
    call.result(call.get(1));
  }

  private static void getMetatable(Invocation call) {
    Table metatable = call.metatable(call.any(1));
    Value disguise = Metamethod.METATABLE.in(metatable);
    call.result(metatable != null && disguise.isNil() ? metatable : disguise);
  }

  private static void setMetatable(Invocation call) {
    Table table = call.table(1);
    Table metatable = call.get(2) instanceof Table given ? given : null;
    call.check(
        metatable != null || (call.count() > 1 && call.get(2).isNil()), 2, "nil or table expected");
    if (!Metamethod.METATABLE.in(table.metatable()).isNil()) {
      throw call.error("cannot change a protected metatable");
    }
    table.metatable(metatable);
    call.result(table);
  }

  private static void assertTrue(Invocation call) {
    if (!call.any(1).isTrue()) {
      throw call.error(call.string(2, "assertion failed!"));
    }
    call.returnArguments(1);
  }

  private static void raise(Invocation call) {
    int level = (int) call.integer(2, 1);
    Value error = call.get(1);
    throw new LuaError(
        error.isText() && level > 0 ? call.heap().string(call.where(level) + error.text()) : error);
  }

  private static void protectedCall(Invocation call) {
    call.any(1);
    call.callProtected(1, call.count(), BaseLibrary::succeed, BaseLibrary::failWithMessage);
  }

  /** Commands raise tables, but scripts that are older than that expect text from pcall. */
  private static void failWithMessage(Invocation call) {
    Value message = call.answer() instanceof Table table ? table.get(ERROR_FIELD) : NIL;
    call.result(false);
    call.result(message.isText() ? message : call.answer());
  }

  private static void handledCall(Invocation call) {
    call.any(2);
    call.callProtected(1, 1, BaseLibrary::succeed, BaseLibrary::handle);
  }

  private static void handle(Invocation call) {
    Routine handlerFailed =
        failed -> {
          failed.result(false);
          failed.result("error in error handling");
        };
    call.callProtected(BaseLibrary::fail, handlerFailed, call.get(2), call.answer());
  }

  private static void load(Invocation call, String source, String chunk) {
    try {
      call.result(Compiler.compile(call.heap(), source, chunk));
    } catch (LuaError error) {
      if (error.isFatal()) {
        throw error;
      }
      call.result(NIL);
      call.result(error.getMessage());
    }
  }

  private void collectGarbage(Invocation call) {
    String option = call.string(1, "collect");
    switch (option) {
      case "count" -> call.result(kilobytes());
      case "collect", "step" -> {
        machine.measure();
        call.result(option.equals("step") ? Bool.TRUE : new Num(0));
      }
      case "stop", "restart" -> call.result(0);
      case "setpause", "setstepmul" -> call.result(COLLECTOR_SETTING);
      default -> throw call.badArgument(1, "invalid option '" + option + "'");
    }
  }

  private double kilobytes() {
    return (double) machine.heap().used() / BYTES_PER_KILOBYTE;
  }

  /** Gathers source from the function given to {@code load}. */
  private static final class Loader implements Routine {
    private final Buffer source;

    Loader(Heap heap) {
      source = new Buffer(heap);
    }

    void read(Invocation call) {
      call.callProtected(this, failed -> refuse(failed, failed.answer()), call.function(1));
    }

    @Override
    public void run(Invocation call) {
      Value piece = call.answer();
      if (piece.isText() && !piece.text().isEmpty()) {
        source.add(piece.text());
        read(call);
      } else if (piece.isText() || piece.isNil()) {
        load(call, source.finish().text(), call.string(2, "=(load)"));
      } else {
        refuse(call, new Str(call.where(1) + "reader function must return a string"));
      }
    }

    @Override
    public void trace(Census census) {
      census.add(source.length());
    }

    private static void refuse(Invocation call, Value reason) {
      call.result(NIL);
      call.result(reason);
    }
  }
}
