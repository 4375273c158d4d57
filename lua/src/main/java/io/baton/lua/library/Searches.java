package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.Builtin;
import io.baton.lua.vm.Census;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Value;

/** {@code string.find}, {@code match} and {@code gmatch}. */
final class Searches {
  private Searches() {}

  /** The first match: with {@code find} its place and captures, otherwise only its captures. */
  static void first(Invocation call, boolean find) {
    Heap heap = call.heap();
    String subject = call.string(1);
    String source = call.string(2);
    long from = StringLibrary.absolute(call.integer(3, 1), subject) - 1;
    Matcher matcher =
        find && (call.get(4).isTrue() || !LuaPattern.hasSpecials(source))
            ? new Matcher(heap, subject, new LuaPattern(heap, source, true), false)
            : Matcher.of(heap, subject, source);
    matcher.restartAt(Math.clamp(from, 0, subject.length()));
    new First(matcher, find).run(call);
  }

  static void all(Invocation call) {
    Heap heap = call.heap();
    Matcher matcher =
        new Matcher(heap, call.string(1), new LuaPattern(heap, call.string(2), false), false);
    call.result(new Builtin(heap, new Each(matcher, call.get(1))));
  }

  private static void returnCaptures(Invocation call, Matcher matcher, int least) {
    for (int i = 0; i < Math.max(least, matcher.captureCount()); i++) {
      call.result(matcher.capture(call, i));
    }
  }

  private record First(Matcher matcher, boolean find) implements Routine {
    @Override
    public void run(Invocation call) {
      switch (matcher.search(call)) {
        case OUT_OF_FUEL -> call.pause(this);
        case NOT_FOUND -> call.result(NIL);
        case FOUND -> {
          if (find) {
            call.result(matcher.start + 1);
            call.result(matcher.end);
          }
          returnCaptures(call, matcher, find ? 0 : 1);
        }
      }
    }
  }

  private record Each(Matcher matcher, Value subject) implements Routine {
    @Override
    public void run(Invocation call) {
      Matcher.Outcome outcome = matcher.search(call);
      if (outcome == Matcher.Outcome.OUT_OF_FUEL) {
        call.pause(this);
      } else if (outcome == Matcher.Outcome.FOUND) {
        returnCaptures(call, matcher, 1);
        matcher.skipMatch();
      }
    }

    @Override
    public void trace(Census census) {
      census.reach(subject);
      matcher.trace(census);
    }
  }
}
