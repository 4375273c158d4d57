package io.baton.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Table;

/** {@code string}. */
final class StringLibrary {
  private StringLibrary() {}

  static Table create(Heap heap) {
    Table library = new Table(heap);
    library.define("len", call -> call.result(call.string(1).length()));
    library.define("sub", StringLibrary::substring);
    library.define("byte", StringLibrary::bytes);
    library.define("char", StringLibrary::fromBytes);
    library.define("lower", call -> flipCase(call, 'A', 'Z'));
    library.define("upper", call -> flipCase(call, 'a', 'z'));
    library.define("rep", StringLibrary::repeat);
    library.define("reverse", StringLibrary::reverse);
    library.define("format", Format::format);
    library.define("find", call -> Searches.first(call, true));
    library.define("match", call -> Searches.first(call, false));
    library.define("gmatch", Searches::all);
    library.define("gfind", Searches::all);
    library.define("gsub", call -> new Substitution(call).run(call));
    library.define("dump", StringLibrary::dump);
    return library;
  }

  /** A position counted from 1; a negative one counts from the end. */
  static long absolute(long position, String text) {
    return position < 0 ? Math.max(0, text.length() + position + 1) : position;
  }

  private static void substring(Invocation call) {
    String text = call.string(1);
    long first = Math.max(1, absolute(call.integer(2), text));
    long last = Math.min(text.length(), absolute(call.integer(3, -1), text));
    call.heap().checkRoomForCopy(last - first);
    call.result(first > last ? "" : text.substring((int) first - 1, (int) last));
  }

  private static void bytes(Invocation call) {
    String text = call.string(1);
    long start = absolute(call.integer(2, 1), text);
    long first = Math.max(1, start);
    long last = Math.min(text.length(), absolute(call.integer(3, start), text));
    if (last - first >= Invocation.MAX_RESULTS) {
      throw call.error("stack overflow (string slice too long)");
    }
    for (long position = first; position <= last; position++) {
      call.result(text.charAt((int) position - 1));
    }
  }

  private static void fromBytes(Invocation call) {
    Buffer text = new Buffer(call.heap());
    for (int i = 1; i <= call.count(); i++) {
      int code = (int) call.integer(i);
      call.check(code >= 0 && code <= 0xff, i, "invalid value");
      text.addByte(code);
    }
    call.result(text.finish());
  }

  /** Only ASCII letters have a case. */
  private static void flipCase(Invocation call, char from, char to) {
    call.heap().checkRoomForCopy(2L * call.string(1).length());
    byte[] bytes = call.string(1).getBytes(ISO_8859_1);
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] >= from && bytes[i] <= to) {
        bytes[i] = (byte) (bytes[i] ^ ('a' - 'A'));
      }
    }
    call.result(new String(bytes, ISO_8859_1));
  }

  private static void reverse(Invocation call) {
    call.heap().checkRoomForCopy(2L * call.string(1).length());
    call.result(new StringBuilder(call.string(1)).reverse().toString());
  }

  private static void repeat(Invocation call) {
    Buffer text = new Buffer(call.heap());
    text.repeat(call.string(1), (int) call.integer(2));
    call.result(text.finish());
  }

  /** No binary chunk can be loaded, here or in Valkey, so the signature of one is all there is. */
  private static void dump(Invocation call) {
    call.function(1);
    call.result("\033LuaQ");
  }
}
