package io.baton.node.eval;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import io.baton.node.call.Replies;
import io.baton.node.script.LuaText;
import io.baton.node.script.Tables;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** Turns what a script returns into a reply. It consults no metatable, so no Lua runs. */
final class ResultWriter {
  private static final int MAX_DEPTH = 1000;

  private final Heap heap;
  private final RespBuffer buffer;
  private final Replies out;
  private final boolean hasBooleans;

  /** What is left of each table that has been begun, outermost first. */
  private final Deque<Iterator<Value>> open = new ArrayDeque<>();

  /** Booleans stay booleans only if the script has asked for RESP3. */
  ResultWriter(Heap heap, RespBuffer buffer, boolean hasBooleans) {
    this.heap = heap;
    this.buffer = buffer;
    this.out = buffer.writer();
    this.hasBooleans = hasBooleans;
  }

  /** The text of a status or an error ends at a zero byte, and stays on one line. */
  static String oneLine(String text) {
    int end = text.indexOf(0);
    return (end < 0 ? text : text.substring(0, end)).replace('\r', ' ').replace('\n', ' ');
  }

  void write(Value result) {
    write(result, false);
    while (!open.isEmpty()) {
      if (open.getLast().hasNext()) {
        write(open.getLast().next(), open.size() == MAX_DEPTH);
      } else {
        open.removeLast();
      }
    }
  }

  private void write(Value value, boolean tooDeep) {
    // A few tables that share their parts can stand for a reply of any size.
    buffer.checkFits();
    switch (value) {
      case Str string -> out.bulk(LuaText.view(string.text()));
      case Num number -> out.integer(number.toLong());
      case Bool _ -> truth(value.isTrue());
      case Table _ when tooDeep -> out.error("ERR reached lua stack limit");
      case Table table -> table(table);
      default -> out.nil();
    }
  }

  private void truth(boolean truth) {
    if (hasBooleans && out.isResp3()) {
      raw(truth ? "#t" : "#f");
    } else if (hasBooleans || truth) {
      out.integer(truth ? 1 : 0);
    } else {
      out.nil();
    }
  }

  private void table(Table table) {
    if (table.get(Tables.ERROR) instanceof Str error) {
      raw("-" + oneLine(error.text()));
    } else if (table.get(Tables.STATUS) instanceof Str status) {
      raw("+" + oneLine(status.text()));
    } else if (table.get(Tables.DOUBLE) instanceof Num number) {
      out.decimal(number.value());
    } else if (table.get(Tables.BIG_NUMBER) instanceof Str digits) {
      bigNumber(oneLine(digits.text()));
    } else if (table.get(Tables.VERBATIM) instanceof Table parts
        && parts.get(Tables.FORMAT) instanceof Str format
        && parts.get(Tables.STRING) instanceof Str text) {
      verbatim(format.text(), text.text());
    } else if (table.get(Tables.MAP) instanceof Table map) {
      List<Value> pairs = entries(map, true);
      out.map(pairs.size() / 2);
      open.addLast(pairs.iterator());
    } else if (table.get(Tables.SET) instanceof Table set) {
      List<Value> members = entries(set, false);
      out.set(members.size());
      open.addLast(members.iterator());
    } else {
      List<Value> items = items(table);
      out.array(items.size());
      open.addLast(items.iterator());
    }
  }

  private static List<Value> items(Table list) {
    int count = 0;
    while (!list.get(count + 1).isNil()) {
      count++;
    }
    int size = count;
    return new AbstractList<>() {
      @Override
      public Value get(int index) {
        return list.get(index + 1);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  private List<Value> entries(Table table, boolean withValues) {
    List<Value> entries = new ArrayList<>();
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      entries.add(table.keyAt(at));
      if (withValues) {
        entries.add(table.valueAt(at));
      }
    }
    heap.charge((long) Integer.BYTES * entries.size());
    return entries;
  }

  private void bigNumber(String digits) {
    if (out.isResp3()) {
      raw("(" + digits);
    } else {
      out.bulk(LuaText.view(digits));
    }
  }

  private void verbatim(String format, String text) {
    if (out.isResp3()) {
      String content = (format + "   ").substring(0, 3) + ":" + text;
      raw("=" + content.length());
      raw(content);
    } else {
      out.bulk(LuaText.view(text));
    }
  }

  private void raw(String line) {
    byte[] bytes = LuaText.bytes(line + "\r\n");
    out.raw(bytes, 0, bytes.length);
  }
}
