package io.baton.store.shared;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import java.nio.ByteBuffer;

/** Takes bytes in order, from arrays and from long strings. Both are lent for the call only. */
@FunctionalInterface
public interface RopeSink {
  void write(byte[] bytes, int offset, int length);

  /** For bytes off the heap. By default they are copied to an array. */
  default void write(ByteBuffer bytes) {
    byte[] copy = new byte[bytes.remaining()];
    bytes.get(copy);
    write(copy, 0, copy.length);
  }

  /** A sink that keeps its bytes shares the string. By default it is copied. */
  default void write(SharedString string) {
    copy(string, string.length(), this);
  }

  /** Gives a sink the first of some bytes in arrays, a part at a time. */
  static void copy(Bytes bytes, int length, RopeSink sink) {
    if (bytes instanceof ArrayBytes whole) {
      sink.write(whole.array(), whole.offset(), length);
      return;
    }
    byte[] part = new byte[Math.min(length, Shareable.MIN_BYTES)];
    for (int done = 0; done < length; done += part.length) {
      int count = Math.min(length - done, part.length);
      bytes.copyTo(done, part, 0, count);
      sink.write(part, 0, count);
    }
  }
}
