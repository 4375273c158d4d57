package io.baton.lua.library;

import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Census;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaFunction;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.Arrays;

/** {@code string.gsub}. */
final class Substitution implements Routine {
  private final Matcher matcher;
  private final Value replacement;
  private final int limit;
  private final Buffer out;
  private int replaced;

  /** The subject has been dealt with up to here. */
  private int copied;

  /** Whether the next step starts with the replacement that was asked for. */
  private boolean asked;

  Substitution(Invocation call) {
    matcher = Matcher.of(call.heap(), call.string(1), call.string(2));
    replacement = call.get(3);
    limit = (int) call.integer(4, Integer.MAX_VALUE);
    call.check(
        replacement.isText() || replacement instanceof Table || replacement instanceof LuaFunction,
        3,
        "string/function/table expected");
    out = new Buffer(call.heap());
  }

  @Override
  public void run(Invocation call) {
    if (asked) {
      asked = false;
      use(call, call.answer());
    }
    while (replaced < limit) {
      Matcher.Outcome outcome = matcher.search(call);
      if (outcome == Matcher.Outcome.NOT_FOUND) {
        break;
      }
      if (outcome == Matcher.Outcome.OUT_OF_FUEL) {
        call.pause(this);
        return;
      }
      out.add(matcher.subject, copied, matcher.start);
      if (!replacement.isText()) {
        ask(call);
        return;
      }
      expand(call, replacement.text());
    }
    out.add(matcher.subject, copied, matcher.subject.length());
    call.result(out.finish());
    call.result(replaced);
  }

  @Override
  public void trace(Census census) {
    census.add(out.length());
    matcher.trace(census);
  }

  private void ask(Invocation call) {
    asked = true;
    if (replacement instanceof Table table) {
      call.index(table, matcher.capture(call, 0), this);
      return;
    }
    Value[] callback = new Value[1 + Math.max(1, matcher.captureCount())];
    Arrays.setAll(callback, i -> i == 0 ? replacement : matcher.capture(call, i - 1));
    call.call(this, callback);
  }

  private void use(Invocation call, Value answer) {
    if (answer.isText()) {
      out.add(answer.text());
    } else if (!answer.isTrue()) {
      out.add(matcher.subject, matcher.start, matcher.end);
    } else {
      throw call.error("invalid replacement value (a " + answer.type() + ")");
    }
    moveOn();
  }

  private void expand(Invocation call, String template) {
    int from = 0;
    for (int percent; (percent = template.indexOf('%', from)) >= 0; ) {
      out.add(template, from, percent);
      char escaped = percent + 1 < template.length() ? template.charAt(percent + 1) : '\0';
      if (escaped == '0') {
        out.add(matcher.subject, matcher.start, matcher.end);
      } else if (escaped >= '1' && escaped <= '9') {
        out.add(matcher.capture(call, escaped - '1').text());
      } else {
        out.addByte(escaped);
      }
      from = Math.min(percent + 2, template.length());
    }
    out.add(template, from, template.length());
    call.heap().spend(1 + template.length());
    moveOn();
  }

  private void moveOn() {
    replaced++;
    copied = matcher.end;
    matcher.skipMatch();
  }
}
