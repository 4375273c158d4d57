package io.baton.store.stream;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Item;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link RecordWriter} wrote. What it returns is valid until the next call. */
final class RecordReader {
  private final Slice view = new Slice();
  private @Nullable Item digits;
  private byte[] array = view.array();
  private int position;
  private int end;

  RecordReader open(Bytes record) {
    return openStart(record, record.length());
  }

  /** Of an item that is not on the heap, only so many bytes are fetched. */
  RecordReader openStart(Bytes record, int bytes) {
    if (record instanceof ArrayBytes inline) {
      array = inline.array();
      position = inline.offset();
      end = position + inline.length();
    } else {
      array = new byte[Math.min(bytes, record.length())];
      record.copyTo(0, array, 0, array.length);
      position = 0;
      end = array.length;
    }
    return this;
  }

  long number() {
    int first = array[position++] & 0xff;
    int more = Integer.numberOfLeadingZeros(~first & 0xff) - (Integer.SIZE - Byte.SIZE);
    long value = first & 0x7f >>> more;
    for (int i = 0; i < more; i++) {
      value = value << Byte.SIZE | (array[position++] & 0xff);
    }
    return value;
  }

  StreamId id() {
    return new StreamId(number(), number());
  }

  /** Passes a {@link RecordWriter#MARK}, and says whether there was one. */
  boolean takeMark() {
    boolean found = array[position] == RecordWriter.MARK;
    position += found ? 1 : 0;
    return found;
  }

  ArrayBytes string() {
    long start = number();
    if ((start & 1) == 0 && start != RecordWriter.WIDE_INTEGER) {
      return raw((int) (start - RecordWriter.EMPTY_STRING) / 2);
    }
    if (digits == null) {
      digits = new Item();
    }
    return digits.set((start & 1) == 0 ? number() : start >>> 2 ^ -(start >>> 1 & 1));
  }

  Slice raw(int length) {
    position += length;
    return view.set(array, position - length, length);
  }

  /** The bytes not yet read, which stay so. */
  Slice rest() {
    return view.set(array, position, end - position);
  }
}
