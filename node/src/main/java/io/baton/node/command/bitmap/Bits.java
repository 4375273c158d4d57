package io.baton.node.command.bitmap;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Typed;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads and writes runs of bits in a string, beyond whose end every bit is clear. */
final class Bits {
  /** Long strings are read in parts of this size, never whole. */
  static final int CHUNK_BYTES = 8192;

  static final String BAD_OFFSET = "ERR bit offset is not an integer or out of range";

  private static final Bytes EMPTY = Slice.of(new byte[0]);

  private Bits() {}

  static Bytes read(Call call, int position) {
    return valueOf(Typed.read(call, position, ValueType.STRING));
  }

  static Bytes valueOf(@Nullable Entry entry) {
    return entry == null ? EMPTY : entry.string();
  }

  /** Checks a bit's offset against the longest string that is allowed. */
  static long checkOffset(long offset, long maxBytes) {
    if (offset < 0 || offset >>> 3 >= maxBytes) {
      throw new CommandException(BAD_OFFSET);
    }
    return offset;
  }

  /** Fills the start of an array from a byte offset on, with zeros past the string's end. */
  static void copy(Bytes value, long from, byte[] target, int count) {
    int present = Math.clamp(value.length() - from, 0, count);
    if (present > 0) {
      value.copyTo((int) from, target, 0, present);
    }
    Arrays.fill(target, present, count, (byte) 0);
  }

  /** Up to 64 bits as an unsigned number. */
  static long get(Bytes value, long offset, int width) {
    byte[] bytes = around(value, offset, width);
    long number = 0;
    for (int bit = (int) (offset & 7); bit < (offset & 7) + width; bit++) {
      number = (number << 1) | ((bytes[bit >>> 3] >>> (7 - (bit & 7))) & 1);
    }
    return number;
  }

  /** Writes a number's low bits into the string at the first key, which grows if need be. */
  static void put(Call call, Bytes value, long offset, int width, long number) {
    byte[] bytes = around(value, offset, width);
    for (int i = 0; i < width; i++) {
      int bit = (int) (offset & 7) + i;
      int mask = 0x80 >>> (bit & 7);
      boolean set = ((number >>> (width - 1 - i)) & 1) != 0;
      bytes[bit >>> 3] = (byte) (set ? bytes[bit >>> 3] | mask : bytes[bit >>> 3] & ~mask);
    }
    call.database().keyspace().writeString(call.key(1), (int) (offset >>> 3), Slice.of(bytes));
  }

  private static byte[] around(Bytes value, long offset, int width) {
    byte[] bytes = new byte[Math.ceilDiv((int) (offset & 7) + width, 8)];
    copy(value, offset >>> 3, bytes, bytes.length);
    return bytes;
  }
}
