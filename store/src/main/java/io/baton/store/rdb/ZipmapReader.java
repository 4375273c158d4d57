package io.baton.store.rdb;

import io.baton.store.bytes.Slice;

/**
 * Reads and checks a zipmap, the oldest form of a small hash: a count of pairs (1 byte), the pairs
 * and a byte 255. A value's length is followed by the number of unused bytes that come after it.
 */
final class ZipmapReader extends ItemReader {
  /** As a count it means "this many or more", and as a length "see the next four bytes". */
  private static final int BIG = 254;

  private boolean atValue;

  ZipmapReader(Slice blob, RdbInput source) throws RdbException {
    super("zipmap", blob, source);
    int pairs = unsignedByte();
    expectCount(pairs < BIG ? 2 * pairs : UNKNOWN_COUNT);
  }

  @Override
  Slice decode() throws RdbException {
    int first = unsignedByte();
    long length = first == BIG ? signed(Integer.BYTES) : first;
    int unused = atValue ? unsignedByte() : 0;
    Slice item = string(length);
    string(unused);
    atValue = !atValue;
    return item;
  }
}
