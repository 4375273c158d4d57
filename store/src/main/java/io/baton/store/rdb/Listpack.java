package io.baton.store.rdb;

/**
 * The numbers of the listpack, in which RDB holds small collections: a size (4 bytes), a count (2),
 * the items and a byte 255. Each item is followed by its own size, for walking backwards.
 */
final class Listpack {
  static final int HEADER_BYTES = 6;

  // An item's first byte. One below STRING_6 is the number itself.
  static final int STRING_6 = 0x80;
  static final int INTEGER_13 = 0xc0;
  static final int STRING_12 = 0xe0;
  static final int STRING_32 = 0xf0;
  static final int INTEGER_16 = 0xf1;
  static final int INTEGER_24 = 0xf2;
  static final int INTEGER_32 = 0xf3;
  static final int INTEGER_64 = 0xf4;

  private Listpack() {}

  /** From two bytes on, a size whose 7-bit groups are all ones takes a byte more than it needs. */
  static int backLinkBytes(int itemBytes) {
    int bytes = itemBytes < 1 << 7 ? 1 : 2;
    while (bytes > 1 && bytes < 5 && itemBytes >= (1 << (7 * bytes)) - 1) {
      bytes++;
    }
    return bytes;
  }

  /**
   * A byte of a back link: 7 bits of the size, highest first, marked in all bytes but the first.
   */
  static int backLinkByte(int itemBytes, int index) {
    int bits = (itemBytes >>> (7 * (backLinkBytes(itemBytes) - 1 - index))) & 0x7f;
    return index == 0 ? bits : bits | 0x80;
  }
}
