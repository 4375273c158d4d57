package io.baton.store.rdb;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Integers;

/** Builds {@link Listpack}s, one after another. */
final class ListpackWriter {
  private final ByteSink items = new ByteSink();
  private int count;

  int count() {
    return count;
  }

  int bytes() {
    return Listpack.HEADER_BYTES + items.size() + 1;
  }

  /** A string that spells a number is written as one, which is how Valkey looks for it. */
  ListpackWriter add(ArrayBytes string) {
    long number = Integers.parse(string);
    if (number != Integers.NONE) {
      return add(number);
    }
    int start = items.size();
    int length = string.length();
    if (length < 1 << 6) {
      items.putByte(Listpack.STRING_6 | length);
    } else if (length < 1 << 12) {
      items.putByte(Listpack.STRING_12 | length >>> Byte.SIZE);
      items.putByte(length);
    } else {
      items.putByte(Listpack.STRING_32);
      items.putLittleEndian(length, Integer.BYTES);
    }
    items.put(string, 0, length);
    return endItem(start);
  }

  ListpackWriter add(long number) {
    int start = items.size();
    if (number >= 0 && number < Listpack.STRING_6) {
      items.putByte((int) number);
    } else if (number >= -(1 << 12) && number < 1 << 12) {
      items.putByte(Listpack.INTEGER_13 | (((int) number >> Byte.SIZE) & 0x1f));
      items.putByte((int) number);
    } else {
      int width = Integers.width(number);
      items.putByte(width > 4 ? Listpack.INTEGER_64 : Listpack.INTEGER_16 + width - 2);
      items.putLittleEndian(number, width > 4 ? Long.BYTES : width);
    }
    return endItem(start);
  }

  /** Appends the listpack as an RDB string, and starts a new one. */
  void flushTo(ByteSink out) {
    Rdb.putLength(out, bytes());
    out.putLittleEndian(bytes(), Integer.BYTES);
    out.putLittleEndian(Math.min(count, ItemReader.UNKNOWN_COUNT), Short.BYTES);
    out.put(items.array(), 0, items.size());
    out.putByte(ItemReader.END);
    items.clear();
    count = 0;
  }

  private ListpackWriter endItem(int start) {
    int size = items.size() - start;
    for (int i = 0; i < Listpack.backLinkBytes(size); i++) {
      items.putByte(Listpack.backLinkByte(size, i));
    }
    count++;
    return this;
  }
}
