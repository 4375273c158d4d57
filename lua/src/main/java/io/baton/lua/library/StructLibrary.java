package io.baton.lua.library;

import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.ArrayList;
import java.util.List;

/** {@code struct}: C structures, with the sizes of a 64-bit machine. An instance walks a format. */
final class StructLibrary {
  private static final int MAX_INTEGER_BYTES = 32;

  private final Invocation call;
  private final String format;
  private int at;
  private boolean bigEndian;
  private int alignment = 1;

  /** The field that {@link #nextField} came to. */
  private char type;

  private int size;

  private StructLibrary(Invocation call) {
    this.call = call;
    format = call.string(1);
    call.heap().spend(format.length());
  }

  static Table create(Heap heap) {
    Table library = new Table(heap);
    library.define("pack", call -> new StructLibrary(call).pack());
    library.define("unpack", call -> new StructLibrary(call).unpack());
    library.define("size", call -> new StructLibrary(call).measure());
    return library;
  }

  private void pack() {
    Buffer out = new Buffer(call.heap());
    int argument = 2;
    while (nextField()) {
      out.repeat("\0", padding(out.length()));
      switch (type) {
        case 'x' -> out.addByte(0);
        case 'c', 's' -> packString(out, argument++);
        default -> BinaryNumbers.write(out, encode(call.number(argument++)), size, bigEndian);
      }
    }
    call.result(out.finish());
  }

  private void packString(Buffer out, int argument) {
    String text = call.string(argument);
    call.check(text.length() >= size, argument + 1, "string too short");
    out.add(text, 0, size == 0 ? text.length() : size);
    out.add(type == 's' ? "\0" : "");
  }

  private long encode(double number) {
    return switch (type) {
      case 'f' -> Float.floatToRawIntBits((float) number);
      case 'd' -> Double.doubleToRawLongBits(number);
      default -> BinaryNumbers.bits(number);
    };
  }

  private void unpack() {
    String data = call.string(2);
    long offset = call.integer(3, 1) - 1;
    call.check(offset >= 0, 3, "offset must be 1 or greater");
    List<Value> values = new ArrayList<>();
    while (nextField()) {
      offset += padding(offset);
      if (type == 'c' && size == 0) {
        size = previousSize(values);
      }
      call.check(size >= 0 && offset <= data.length() - size, 2, "data string too short");
      if (values.size() == Invocation.MAX_RESULTS) {
        throw call.error("stack overflow (too many results)");
      }
      if (type != 'x') {
        values.add(decode(data, (int) offset));
      }
      offset += size;
    }
    values.forEach(call::result);
    call.result((double) (offset + 1));
  }

  private int previousSize(List<Value> values) {
    Num previous = values.isEmpty() ? null : values.removeLast().asNumber();
    if (previous == null) {
      throw call.error("format 'c0' needs a previous size");
    }
    return (int) previous.value();
  }

  private Value decode(String data, int offset) {
    if (type == 'c') {
      return call.heap().string(data.substring(offset, offset + size));
    }
    if (type == 's') {
      int end = data.indexOf('\0', offset);
      if (end < 0) {
        throw call.error("unfinished string in data");
      }
      size = end - offset + 1;
      return call.heap().string(data.substring(offset, end));
    }
    long bits = BinaryNumbers.read(data, offset, size, bigEndian);
    return new Num(
        switch (type) {
          case 'f' -> Float.intBitsToFloat((int) bits);
          case 'd' -> Double.longBitsToDouble(bits);
          case 'b', 'h', 'l', 'i' -> (double) BinaryNumbers.extendSign(bits, size);
          default -> BinaryNumbers.unsigned(bits);
        });
  }

  private void measure() {
    long total = 0;
    while (nextField()) {
      call.check(type != 's', 1, "option 's' has no fixed size");
      call.check(type != 'c' || size > 0, 1, "option 'c0' has no fixed size");
      total += padding(total) + (long) size;
    }
    call.result((double) total);
  }

  private int padding(long offset) {
    int boundary = type == 'c' || size == 0 ? 1 : Math.min(size, alignment);
    return (boundary - (int) (offset & (boundary - 1))) & (boundary - 1);
  }

  /** Applies the options up to the next field, if there is one. */
  private boolean nextField() {
    while (at < format.length()) {
      type = format.charAt(at++);
      switch (type) {
        case ' ' -> {}
        case '<', '>' -> bigEndian = type == '>';
        case '!' -> {
          alignment = number(Long.BYTES);
          if (Integer.bitCount(alignment) != 1) {
            throw call.error("alignment " + alignment + " is not a power of 2");
          }
        }
        default -> {
          size = fieldSize();
          return true;
        }
      }
    }
    return false;
  }

  private int fieldSize() {
    return switch (type) {
      case 's' -> 0;
      case 'b', 'B', 'x' -> 1;
      case 'h', 'H' -> Short.BYTES;
      case 'f' -> Float.BYTES;
      case 'l', 'L', 'T', 'd' -> Long.BYTES;
      case 'c' -> number(1);
      case 'i', 'I' -> {
        int bytes = number(Integer.BYTES);
        if (bytes > MAX_INTEGER_BYTES) {
          throw call.error(
              "integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        yield bytes;
      }
      default -> throw call.badArgument(1, "invalid format option '" + type + "'");
    };
  }

  private int number(int fallback) {
    int start = at;
    long value = 0;
    while (at < format.length() && Character.isDigit(format.charAt(at))) {
      value = 10 * value + format.charAt(at++) - '0';
      if (value > Integer.MAX_VALUE) {
        throw call.error("integral size overflow");
      }
    }
    return at == start ? fallback : (int) value;
  }
}
