package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaFunction;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;

/** {@code table}. Like 5.1's, it ignores metatables. */
final class TableLibrary {
  private TableLibrary() {}

  static Table create(Heap heap) {
    Table library = new Table(heap);
    library.define("insert", TableLibrary::insert);
    library.define("remove", TableLibrary::remove);
    library.define("concat", TableLibrary::concat);
    library.define("sort", call -> new Sort(call).proceed(call));
    library.define("getn", call -> call.result(call.table(1).length()));
    library.define("setn", TableLibrary::setLength);
    library.define("maxn", TableLibrary::highestIndex);
    library.define("foreach", call -> visitAfter(call, Table.END));
    library.define("foreachi", call -> visitItem(call, 1, call.table(1).length()));
    return library;
  }

  private static void insert(Invocation call) {
    Table table = call.table(1);
    if (call.count() != 2 && call.count() != 3) {
      throw call.error("wrong number of arguments to 'insert'");
    }
    int end = table.length() + 1;
    int position = call.count() == 2 ? end : (int) call.integer(2);
    for (int index = end; index > position; index--) {
      call.heap().spend(1);
      table.set(index, table.get(index - 1));
    }
    table.set(position, call.get(call.count()));
  }

  private static void remove(Invocation call) {
    Table table = call.table(1);
    int last = table.length();
    int position = (int) call.integer(2, last);
    if (position >= 1 && position <= last) {
      call.result(table.get(position));
      call.heap().spend(last - position);
      for (int index = position; index < last; index++) {
        table.set(index, table.get(index + 1));
      }
      table.set(last, NIL);
    }
  }

  private static void concat(Invocation call) {
    String separator = call.string(2, "");
    Table table = call.table(1);
    long first = (int) call.integer(3, 1);
    long last = (int) call.integer(4, table.length());
    Buffer joined = new Buffer(call.heap());
    for (long index = first; index <= last; index++) {
      Value item = table.get((int) index);
      if (!item.isText()) {
        throw call.error(
            "invalid value (" + item.type() + ") at index " + index + " in table for 'concat'");
      }
      call.heap().spend(1);
      joined.add(item.text());
      joined.add(index < last ? separator : "");
    }
    call.result(joined.finish());
  }

  private static void setLength(Invocation call) {
    call.table(1);
    throw call.error("'setn' is obsolete");
  }

  private static void highestIndex(Invocation call) {
    Table table = call.table(1);
    double highest = 0;
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      if (table.keyAt(at) instanceof Num key) {
        highest = Math.max(highest, key.value());
      }
    }
    call.result(highest);
  }

  private static void visitAfter(Invocation call, int cursor) {
    Table table = call.table(1);
    LuaFunction visitor = call.function(2);
    int at = table.advance(cursor);
    if (at != Table.END) {
      call.call(
          untilAnswered(then -> visitAfter(then, at)), visitor, table.keyAt(at), table.valueAt(at));
    }
  }

  private static void visitItem(Invocation call, int index, int last) {
    LuaFunction visitor = call.function(2);
    if (index <= last) {
      Routine rest = untilAnswered(then -> visitItem(then, index + 1, last));
      call.call(rest, visitor, new Num(index), call.table(1).get(index));
    }
  }

  private static Routine untilAnswered(Routine rest) {
    return call -> {
      if (call.answer().isNil()) {
        rest.run(call);
      } else {
        call.result(call.answer());
      }
    };
  }
}
