package io.baton.lua.library;

import io.baton.lua.vm.Buffer;

/** Integers as runs of bytes. */
final class BinaryNumbers {
  private BinaryNumbers() {}

  /** A number's whole part in 64 bits, whether it needs them signed or unsigned. */
  static long bits(double number) {
    return number < 0x1p63 ? (long) number : (long) (number - 0x1p63) + Long.MIN_VALUE;
  }

  static double unsigned(long bits) {
    return bits >= 0 ? (double) bits : 2 * (double) (bits >>> 1 | (bits & 1));
  }

  /** Writes the lowest bytes. Those beyond the eighth are zero. */
  static void write(Buffer out, long bits, int size, boolean bigEndian) {
    for (int i = 0; i < size; i++) {
      int place = bigEndian ? size - 1 - i : i;
      out.addByte(place < Long.BYTES ? bits >>> (Byte.SIZE * place) : 0);
    }
  }

  static long read(String data, int from, int size, boolean bigEndian) {
    long bits = 0;
    for (int i = 0; i < size; i++) {
      bits = bits << Byte.SIZE | data.charAt(from + (bigEndian ? i : size - 1 - i));
    }
    return bits;
  }

  static long extendSign(long bits, int size) {
    int spare = Byte.SIZE * Math.max(0, Long.BYTES - size);
    return bits << spare >> spare;
  }
}
