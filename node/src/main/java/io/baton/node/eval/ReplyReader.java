package io.baton.node.eval;

import static io.baton.lua.vm.Nil.NIL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import io.baton.node.script.Tables;
import io.baton.protocol.Doubles;
import io.baton.protocol.Numbers;
import io.baton.store.bytes.ByteSink;
import java.util.function.Supplier;

/** Turns the reply of a command into the value that a script gets. */
final class ReplyReader {
  private static final int VERBATIM_FORMAT_BYTES = 3;

  private final Heap heap;
  private final byte[] bytes;
  private int at;

  private ReplyReader(Heap heap, byte[] bytes) {
    this.heap = heap;
    this.bytes = bytes;
  }

  static Value read(Heap heap, ByteSink reply) {
    return reply.size() == 0 ? Bool.FALSE : new ReplyReader(heap, reply.array()).next();
  }

  private Value next() {
    byte type = bytes[at++];
    int start = at;
    while (bytes[at] != '\r') {
      at++;
    }
    int length = at - start;
    at += 2;
    return switch (type) {
      case '+' -> Tables.table(heap, Tables.STATUS, string(start, length));
      case '-' -> error(string(start, length));
      case ':' -> new Num((double) Numbers.parseLong(bytes, start, length));
      case '_' -> NIL;
      case '#' -> Bool.of(bytes[start] == 't');
      case ',' -> Tables.table(heap, Tables.DOUBLE, new Num(decimal(start, length)));
      case '(' -> Tables.table(heap, Tables.BIG_NUMBER, string(start, length));
      default -> sized(type, (int) Numbers.parseLong(bytes, start, length));
    };
  }

  private Value sized(byte type, int size) {
    if (size < 0) {
      return Bool.FALSE;
    }
    return switch (type) {
      case '$' -> string(takeBulk(size), size);
      case '=' -> verbatim(takeBulk(size), size);
      case '%' -> Tables.table(heap, Tables.MAP, entries(size, this::next));
      case '~' -> Tables.table(heap, Tables.SET, entries(size, () -> Bool.TRUE));
      default -> list(size);
    };
  }

  private Table list(int size) {
    Table list = new Table(heap, size, 0);
    for (int index = 1; index <= size; index++) {
      list.set(index, next());
    }
    return list;
  }

  private Table entries(int size, Supplier<Value> value) {
    Table table = new Table(heap);
    for (int i = 0; i < size; i++) {
      table.set(next(), value.get());
    }
    return table;
  }

  private Table error(Str text) {
    Table error = Tables.table(heap, Tables.ERROR, text);
    error.put(Tables.COUNTED, Bool.TRUE);
    return error;
  }

  private Table verbatim(int start, int size) {
    int skipped = VERBATIM_FORMAT_BYTES + 1;
    Table parts = Tables.table(heap, Tables.STRING, string(start + skipped, size - skipped));
    parts.put(Tables.FORMAT, string(start, VERBATIM_FORMAT_BYTES));
    return Tables.table(heap, Tables.VERBATIM, parts);
  }

  private double decimal(int start, int length) {
    return bytes[start + length - 1] == 'n' ? Double.NaN : Doubles.parse(bytes, start, length);
  }

  private int takeBulk(int size) {
    int start = at;
    at += size + 2;
    return start;
  }

  private Str string(int start, int length) {
    return heap.string(new String(bytes, start, length, ISO_8859_1));
  }
}
