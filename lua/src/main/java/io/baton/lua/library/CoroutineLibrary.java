package io.baton.lua.library;

import io.baton.lua.vm.Builtin;
import io.baton.lua.vm.Census;
import io.baton.lua.vm.Closure;
import io.baton.lua.vm.Coroutine;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Table;
import java.util.Locale;

/** {@code coroutine}. */
final class CoroutineLibrary {
  private CoroutineLibrary() {}

  static Table create(Heap heap) {
    Table library = new Table(heap);
    library.define("create", call -> call.result(coroutine(call)));
    library.define("wrap", call -> call.result(new Builtin(heap, new Wrapper(coroutine(call)))));
    library.define("resume", CoroutineLibrary::resume);
    library.define("yield", call -> call.suspend(Invocation::returnAnswers));
    library.define("status", call -> call.result(status(argument(call))));
    library.define("running", call -> call.result(call.coroutine()));
    return library;
  }

  private static Coroutine coroutine(Invocation call) {
    call.check(call.get(1) instanceof Closure, 1, "Lua function expected");
    return new Coroutine(call.heap(), call.get(1));
  }

  private static Coroutine argument(Invocation call) {
    call.check(call.get(1) instanceof Coroutine, 1, "coroutine expected");
    return (Coroutine) call.get(1);
  }

  private static String status(Coroutine coroutine) {
    return coroutine.status().name().toLowerCase(Locale.ROOT);
  }

  private static String refusal(Coroutine coroutine) {
    return "cannot resume " + status(coroutine) + " coroutine";
  }

  private static void resume(Invocation call) {
    Coroutine coroutine = argument(call);
    if (coroutine.status() == Coroutine.Status.SUSPENDED) {
      call.resume(coroutine, 2, BaseLibrary::succeed, BaseLibrary::fail);
    } else {
      call.result(false);
      call.result(refusal(coroutine));
    }
  }

  private record Wrapper(Coroutine coroutine) implements Routine {
    @Override
    public void run(Invocation call) {
      if (coroutine.status() != Coroutine.Status.SUSPENDED) {
        throw call.error(refusal(coroutine));
      }
      call.resume(coroutine, 1, Invocation::returnAnswers, Wrapper::passOn);
    }

    @Override
    public void trace(Census census) {
      census.reach(coroutine);
    }

    private static void passOn(Invocation call) {
      throw call.answer().isText() ? call.error(call.answer().text()) : new LuaError(call.answer());
    }
  }
}
