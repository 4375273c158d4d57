package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;

/** Reads MessagePack values, apart from binaries and extensions. */
final class MessagePackReader {
  private static final int MAX_NESTING = 500;

  int at;

  private final Invocation call;
  private final String data;

  MessagePackReader(Invocation call, String data, int offset) {
    this.call = call;
    this.data = data;
    at = offset;
  }

  Value read(int depth) {
    if (depth > MAX_NESTING) {
      throw call.error("Input is nested more than " + MAX_NESTING + " levels deep.");
    }
    int tag = (int) bits(1);
    if (tag < 0x80 || tag >= 0xe0) {
      return new Num((byte) tag);
    }
    if (tag < 0xa0) {
      return table(tag < 0x90, tag & 0xf, depth);
    }
    return switch (tag) {
      case 0xc0 -> NIL;
      case 0xc2, 0xc3 -> Bool.of(tag == 0xc3);
      case 0xca -> new Num(Float.intBitsToFloat((int) bits(Float.BYTES)));
      case 0xcb -> new Num(Double.longBitsToDouble(bits(Double.BYTES)));
      case 0xcc, 0xcd, 0xce, 0xcf -> new Num(BinaryNumbers.unsigned(bits(1 << (tag - 0xcc))));
      case 0xd0, 0xd1, 0xd2, 0xd3 -> signed(1 << (tag - 0xd0));
      case 0xd9, 0xda, 0xdb -> string(bits(1 << (tag - 0xd9)));
      case 0xdc, 0xdd, 0xde, 0xdf -> table(tag >= 0xde, bits(Short.BYTES << (tag & 1)), depth);
      default -> {
        if (tag >= 0xc0) {
          throw call.error("Bad data format in input.");
        }
        yield string(tag & 0x1f);
      }
    };
  }

  private Num signed(int size) {
    return new Num((double) BinaryNumbers.extendSign(bits(size), size));
  }

  private Str string(long length) {
    int from = take(length);
    return call.heap().string(data.substring(from, at));
  }

  private Table table(boolean map, long count, int depth) {
    Table table = new Table(call.heap());
    for (long index = 1; index <= count; index++) {
      Value key = map ? read(depth + 1) : new Num((double) index);
      table.set(key, read(depth + 1));
    }
    return table;
  }

  private long bits(int size) {
    return BinaryNumbers.read(data, take(size), size, true);
  }

  private int take(long bytes) {
    if (bytes > data.length() - at) {
      throw call.error("Missing bytes in input.");
    }
    int from = at;
    at += (int) bytes;
    return from;
  }
}
