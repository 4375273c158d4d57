package io.baton.lua.library;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;

/** Writes values as MessagePack, each in its shortest form. */
final class MessagePackWriter {
  /** A table nested deeper is written as nil, which also ends a table that contains itself. */
  private static final int MAX_NESTING = 16;

  final Buffer out;

  MessagePackWriter(Heap heap) {
    out = new Buffer(heap);
  }

  void write(Value value, int depth) {
    switch (value) {
      case Bool truth -> out.addByte(truth.isTrue() ? 0xc3 : 0xc2);
      case Num number -> number(number);
      case Str string -> string(string.text());
      case Table table when depth < MAX_NESTING -> table(table, depth + 1);
      default -> out.addByte(0xc0);
    }
  }

  private void number(Num number) {
    double value = number.value();
    if ((double) number.toLong() == value) {
      integer(number.toLong());
    } else if ((float) value == value) {
      tagged(0xca, Float.floatToRawIntBits((float) value), Float.BYTES);
    } else {
      tagged(0xcb, Double.doubleToRawLongBits(value), Double.BYTES);
    }
  }

  private void integer(long value) {
    if (value >= -32 && value <= Byte.MAX_VALUE) {
      out.addByte(value);
      return;
    }
    int bits = Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value << 1 : value);
    int power = 0;
    while (Byte.SIZE << power < bits) {
      power++;
    }
    tagged((value < 0 ? 0xd0 : 0xcc) + power, value, 1 << power);
  }

  private void string(String text) {
    if (text.length() < 32) {
      out.addByte(0xa0 | text.length());
    } else if (text.length() <= 0xff) {
      tagged(0xd9, text.length(), 1);
    } else {
      length(0xda, text.length());
    }
    out.add(text);
  }

  private void table(Table table, int depth) {
    int count = 0;
    double highest = 0;
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      count++;
      highest = Math.max(highest, JsonEncoder.listIndex(table.keyAt(at)));
    }
    boolean list = highest == count;
    if (count < 16) {
      out.addByte((list ? 0x90 : 0x80) | count);
    } else {
      length(list ? 0xdc : 0xde, count);
    }
    if (list) {
      for (int index = 1; index <= count; index++) {
        write(table.get(index), depth);
      }
      return;
    }
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      write(table.keyAt(at), depth);
      write(table.valueAt(at), depth);
    }
  }

  /** The tag is that of a 16-bit length, and the next one that of a 32-bit length. */
  private void length(int tag, int length) {
    boolean small = length <= 0xffff;
    tagged(small ? tag : tag + 1, length, small ? Short.BYTES : Integer.BYTES);
  }

  private void tagged(int tag, long bits, int size) {
    out.addByte(tag);
    BinaryNumbers.write(out, bits, size, true);
  }
}
