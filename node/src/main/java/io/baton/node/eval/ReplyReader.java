package io.baton.node.eval;

import static io.baton.lua.vm.Nil.NIL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import io.baton.node.script.LuaText;
import io.baton.node.script.Tables;
import io.baton.protocol.Doubles;
import io.baton.store.scratch.ScratchBytes;
import java.util.function.Supplier;

/** Turns the reply of a command into the value that a script gets. */
final class ReplyReader {
  private static final int VERBATIM_FORMAT_BYTES = 3;

  private final Heap heap;
  private final ScratchBytes bytes;
  private final byte[] shortText;
  private long at;

  private ReplyReader(Heap heap, ScratchBytes bytes, byte[] shortText) {
    this.shortText = shortText;
    this.heap = heap;
    this.bytes = bytes;
  }

  /** Strings that fit pass through {@code shortText}, which is overwritten. */
  static Value read(Heap heap, ScratchBytes reply, byte[] shortText) {
    return reply.size() == 0 ? Bool.FALSE : new ReplyReader(heap, reply, shortText).next();
  }

  private Value next() {
    byte type = bytes.byteAt(at++);
    long start = at;
    while (bytes.byteAt(at) != '\r') {
      at++;
    }
    int length = (int) (at - start);
    at += 2;
    return switch (type) {
      case '+' -> Tables.table(heap, Tables.STATUS, string(start, length));
      case '-' -> error(string(start, length));
      case ':' -> new Num((double) integer(start, length));
      case '_' -> NIL;
      case '#' -> Bool.of(bytes.byteAt(start) == 't');
      case ',' -> Tables.table(heap, Tables.DOUBLE, new Num(decimal(start, length)));
      case '(' -> Tables.table(heap, Tables.BIG_NUMBER, string(start, length));
      default -> sized(type, (int) integer(start, length));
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

  private Table verbatim(long start, int size) {
    int skipped = VERBATIM_FORMAT_BYTES + 1;
    Table parts = Tables.table(heap, Tables.STRING, string(start + skipped, size - skipped));
    parts.put(Tables.FORMAT, string(start, VERBATIM_FORMAT_BYTES));
    return Tables.table(heap, Tables.VERBATIM, parts);
  }

  /** A handler has written it, so it is well formed. */
  private long integer(long start, int length) {
    boolean negative = bytes.byteAt(start) == '-';
    long sum = 0;
    for (int i = negative ? 1 : 0; i < length; i++) {
      sum = 10 * sum + (bytes.byteAt(start + i) - '0');
    }
    return negative ? -sum : sum;
  }

  private double decimal(long start, int length) {
    return bytes.byteAt(start + length - 1) == 'n'
        ? Double.NaN
        : Doubles.parse(copy(start, length), 0, length);
  }

  private long takeBulk(int size) {
    long start = at;
    at += size + 2L;
    return start;
  }

  private Str string(long start, int length) {
    if (length <= shortText.length) {
      bytes.copyTo(start, shortText, 0, length);
      return heap.string(new String(shortText, 0, length, ISO_8859_1));
    }
    heap.checkRoomForCopy(2L * length);
    return heap.string(LuaText.of(copy(start, length)));
  }

  private byte[] copy(long start, int length) {
    byte[] copy = new byte[length];
    bytes.copyTo(start, copy, 0, length);
    return copy;
  }
}
