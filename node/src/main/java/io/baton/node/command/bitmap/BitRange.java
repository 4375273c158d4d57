package io.baton.node.command.bitmap;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.store.bytes.Bytes;

/** A range as BITCOUNT and BITPOS write it: both ends included, negative ones from the end. */
record BitRange(long start, long end, int unitBits) {
  /** Reads {@code [start [end [BYTE | BIT]]]}. Like Valkey, it checks the unit before the end. */
  static BitRange parse(Call call, int position) {
    int arguments = call.count() - position;
    if (arguments > 3) {
      throw CommandException.syntax();
    }
    long start = arguments > 0 ? call.integer(position) : 0;
    int unitBits = arguments > 2 ? unit(call, position + 2) : Byte.SIZE;
    long end = arguments > 1 ? call.integer(position + 1) : -1;
    return new BitRange(start, end, unitBits);
  }

  private static int unit(Call call, int position) {
    if (!call.is(position, "BIT") && !call.is(position, "BYTE")) {
      throw CommandException.syntax();
    }
    return call.is(position, "BIT") ? 1 : Byte.SIZE;
  }

  /** The first bit. */
  long from(Bytes value) {
    return Math.min(resolve(start, value), units(value)) * unitBits;
  }

  /** The bit after the last. */
  long to(Bytes value) {
    return (Math.min(resolve(end, value), units(value) - 1) + 1) * unitBits;
  }

  long count(Bytes value) {
    if (start < 0 && end < 0 && start > end) {
      return 0;
    }
    byte[] chunk = new byte[Math.min(value.length(), Bits.CHUNK_BYTES)];
    long count = 0;
    long to = to(value);
    for (long at = from(value); at < to; at = (at & ~7) + 8L * chunk.length) {
      int length = load(value, at, to, chunk, 0);
      for (int i = 0; i < length; i++) {
        count += Integer.bitCount(chunk[i] & 0xff);
      }
    }
    return count;
  }

  /** The first bit in the range with this value, or -1. */
  long find(Bytes value, boolean set) {
    byte[] chunk = new byte[Math.min(value.length(), Bits.CHUNK_BYTES)];
    int unwanted = set ? 0 : 0xff;
    long to = to(value);
    for (long at = from(value); at < to; at = (at & ~7) + 8L * chunk.length) {
      int length = load(value, at, to, chunk, unwanted);
      for (int i = 0; i < length; i++) {
        int wanted = (chunk[i] & 0xff) ^ unwanted;
        if (wanted != 0) {
          return (at & ~7) + 8L * i + Integer.numberOfLeadingZeros(wanted << 24);
        }
      }
    }
    return -1;
  }

  /** Loads the next bytes of a range, with the bits outside it taken from a filler. */
  private static int load(Bytes value, long from, long to, byte[] chunk, int filler) {
    long remaining = Math.ceilDiv(to, 8) - (from >>> 3);
    int length = (int) Math.min(remaining, chunk.length);
    value.copyTo((int) (from >>> 3), chunk, 0, length);
    keep(chunk, 0, 0xff >>> (from & 7), filler);
    if (length == remaining) {
      keep(chunk, length - 1, 0xff << (-to & 7), filler);
    }
    return length;
  }

  private static void keep(byte[] chunk, int index, int mask, int filler) {
    chunk[index] = (byte) ((chunk[index] & mask) | (filler & ~mask));
  }

  private long units(Bytes value) {
    return 8L * value.length() / unitBits;
  }

  private long resolve(long index, Bytes value) {
    return index < 0 ? Math.max(0, units(value) + index) : index;
  }
}
