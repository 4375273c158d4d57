package io.baton.store.rdb;

import io.baton.store.bytes.Slice;

/**
 * Reads and checks a ziplist, which files before version 10 have in place of a listpack: a size (4
 * bytes), the last item's position (4), a count (2), the items and a byte 255. Each item starts
 * with the size of the one before it.
 */
final class ZiplistReader extends ItemReader {
  private static final int LONG_BACK_LINK = 0xfe;

  // An item's encoding. One below STRING_14 is a string's length.
  private static final int STRING_14 = 0x40;
  private static final int STRING_32 = 0x80;
  private static final int INTEGER_16 = 0xc0;
  private static final int INTEGER_32 = 0xd0;
  private static final int INTEGER_64 = 0xe0;
  private static final int INTEGER_24 = 0xf0;
  private static final int ZERO = 0xf1;
  private static final int INTEGER_8 = 0xfe;

  private final long lastPosition;
  private int previousBytes;

  ZiplistReader(Slice blob, RdbInput source) throws RdbException {
    super("ziplist", blob, source);
    readTotalBytes();
    lastPosition = signed(Integer.BYTES);
    readCount();
  }

  @Override
  Slice decode() throws RdbException {
    int start = position();
    int backLink = unsignedByte();
    long linked = backLink == LONG_BACK_LINK ? signed(Integer.BYTES) : backLink;
    check(linked == previousBytes, "has a wrong back link");
    Slice item = decodeItem(unsignedByte());
    previousBytes = position() - start;
    check(hasNext() || start == lastPosition, "has the wrong position for its last item");
    return item;
  }

  private Slice decodeItem(int first) throws RdbException {
    if (first < STRING_14) {
      return string(first);
    }
    if (first < STRING_32) {
      return string((first - STRING_14) << Byte.SIZE | unsignedByte());
    }
    if (first >= ZERO && first < INTEGER_8) {
      return spell(first - ZERO);
    }
    return switch (first) {
      case STRING_32 -> string(Integer.reverseBytes((int) signed(Integer.BYTES)));
      case INTEGER_8 -> spell(signed(1));
      case INTEGER_16 -> spell(signed(2));
      case INTEGER_24 -> spell(signed(3));
      case INTEGER_32 -> spell(signed(4));
      case INTEGER_64 -> spell(signed(8));
      default -> throw damage("has the unknown encoding " + first);
    };
  }
}
