package io.baton.lua.library;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Census;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.JsonNull;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Nil;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.NumberText;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;

/**
 * {@code cjson.encode}. It keeps its own stack, since a script chooses how deep tables may nest.
 */
final class JsonEncoder implements Routine {
  private static final int LEVEL_BYTES = 48;
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final String ESCAPES = "\"\\/bfnrt";

  /**
   * A table that is partly written: as a list of {@code length} items, or if that is 0 an object.
   */
  private static final class Level {
    final Table table;
    final int length;
    int cursor = Table.END;
    int written;

    Level(Table table, int length) {
      this.table = table;
      this.length = length;
    }
  }

  private final JsonLibrary settings;
  private final Buffer out;
  private final Deque<Level> levels = new ArrayDeque<>();

  JsonEncoder(JsonLibrary settings, Heap heap) {
    this.settings = settings;
    out = new Buffer(heap);
  }

  /** A key as a position in a list, or infinity if it cannot be one. */
  static double listIndex(Value key) {
    return key instanceof Num index
            && index.value() >= 1
            && Math.floor(index.value()) == index.value()
        ? index.value()
        : Double.POSITIVE_INFINITY;
  }

  void start(Invocation call) {
    write(call, call.get(1));
    run(call);
  }

  @Override
  public void run(Invocation call) {
    while (!levels.isEmpty()) {
      if (call.heap().isOutOfFuel()) {
        call.pause(this);
        return;
      }
      call.heap().spend(2);
      Level level = levels.getFirst();
      if (level.length > 0) {
        nextItem(call, level);
      } else {
        nextField(call, level);
      }
    }
    call.result(out.finish());
  }

  @Override
  public void trace(Census census) {
    census.add(out.length() + (long) LEVEL_BYTES * levels.size());
  }

  private void nextItem(Invocation call, Level level) {
    if (level.written == level.length) {
      close(']');
    } else {
      separate(level);
      write(call, level.table.get(level.written));
    }
  }

  private void nextField(Invocation call, Level level) {
    level.cursor = level.table.advance(level.cursor);
    if (level.cursor == Table.END) {
      close('}');
      return;
    }
    separate(level);
    Value key = level.table.keyAt(level.cursor);
    if (!key.isText()) {
      throw refusal(call, key, "table key must be a number or string");
    }
    quote(key instanceof Num number ? numeral(call, number) : key.text());
    out.addByte(':');
    write(call, level.table.valueAt(level.cursor));
  }

  private void separate(Level level) {
    if (level.written++ > 0) {
      out.addByte(',');
    }
  }

  private void close(char bracket) {
    out.addByte(bracket);
    levels.pop();
  }

  private void write(Invocation call, Value value) {
    switch (value) {
      case Str string -> quote(string.text());
      case Num number -> out.add(numeral(call, number));
      case Bool truth -> out.add(truth.text());
      case Nil _, JsonNull _ -> out.add("null");
      case Table table -> open(call, table);
      default -> throw refusal(call, value, "type not supported");
    }
  }

  private void open(Invocation call, Table table) {
    if (levels.size() >= settings.encodeMaxDepth) {
      throw call.error("Cannot serialise, excessive nesting (" + (levels.size() + 1) + ")");
    }
    call.heap().charge(LEVEL_BYTES);
    levels.push(new Level(table, listLength(call, table)));
    out.addByte(levels.getFirst().length > 0 ? '[' : '{');
  }

  private int listLength(Invocation call, Table table) {
    double highest = 0;
    long items = 0;
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      highest = Math.max(highest, listIndex(table.keyAt(at)));
      if (highest > Integer.MAX_VALUE) {
        return 0;
      }
      items++;
    }
    int length = (int) highest;
    if (settings.sparseRatio == 0
        || length <= items * settings.sparseRatio
        || length <= settings.sparseSafe) {
      return length;
    }
    if (settings.sparseAsObject) {
      return 0;
    }
    throw refusal(call, table, "excessively sparse array");
  }

  private String numeral(Invocation call, Num number) {
    double value = number.value();
    if (Double.isFinite(value)) {
      return NumberText.general(value, settings.precision, false);
    }
    return switch (settings.encodeInvalidNumbers) {
      case OFF -> throw refusal(call, number, "must not be NaN or Inf");
      case ON -> Double.isNaN(value) ? "nan" : number.text();
      case NULL -> "null";
    };
  }

  private void quote(String text) {
    out.addByte('"');
    int from = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == 0x7f || c == '"' || c == '\\' || c == '/') {
        int known = ESCAPED.indexOf(c);
        out.add(text, from, i);
        out.add(known < 0 ? "\\u" + HexFormat.of().toHexDigits(c) : "\\" + ESCAPES.charAt(known));
        from = i + 1;
      }
    }
    out.add(text, from, text.length());
    out.addByte('"');
  }

  private static LuaError refusal(Invocation call, Value value, String reason) {
    return call.error("Cannot serialise " + value.type() + ": " + reason);
  }
}
