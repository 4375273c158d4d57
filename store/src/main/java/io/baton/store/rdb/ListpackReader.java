package io.baton.store.rdb;

import io.baton.store.bytes.Slice;

/** Reads and checks a {@link Listpack}. */
final class ListpackReader extends ItemReader {
  ListpackReader(Slice blob, RdbInput source) throws RdbException {
    super("listpack", blob, source);
    readTotalBytes();
    readCount();
  }

  @Override
  Slice decode() throws RdbException {
    int start = position();
    int first = unsignedByte();
    Slice item = isInteger(first) ? spell(decodeInteger(first)) : decodeString(first);
    skipBackLink(start);
    return item;
  }

  /** Spares a number, of which a stream has four in each entry, the way through its digits. */
  @Override
  long nextInteger() throws RdbException {
    if (!hasNext() || !isInteger(peek())) {
      return super.nextInteger();
    }
    int start = position();
    long number = decodeInteger(unsignedByte());
    skipBackLink(start);
    countItem();
    return number;
  }

  private void skipBackLink(int itemStart) throws RdbException {
    int size = position() - itemStart;
    for (int i = 0; i < Listpack.backLinkBytes(size); i++) {
      check(unsignedByte() == Listpack.backLinkByte(size, i), "has a wrong back link");
    }
  }

  private static boolean isInteger(int first) {
    return first < Listpack.STRING_6
        || (first >= Listpack.INTEGER_13 && first < Listpack.STRING_12)
        || first > Listpack.STRING_32;
  }

  private Slice decodeString(int first) throws RdbException {
    if (first < Listpack.INTEGER_13) {
      return string(first - Listpack.STRING_6);
    }
    return first < Listpack.STRING_32
        ? string((first - Listpack.STRING_12) << Byte.SIZE | unsignedByte())
        : string(signed(Integer.BYTES));
  }

  private long decodeInteger(int first) throws RdbException {
    if (first < Listpack.STRING_6) {
      return first;
    }
    if (first < Listpack.STRING_12) {
      int bits = (first - Listpack.INTEGER_13) << Byte.SIZE | unsignedByte();
      return bits < 1 << 12 ? bits : bits - (1 << 13);
    }
    return switch (first) {
      case Listpack.INTEGER_16 -> signed(2);
      case Listpack.INTEGER_24 -> signed(3);
      case Listpack.INTEGER_32 -> signed(4);
      case Listpack.INTEGER_64 -> signed(8);
      default -> throw damage("has the unknown encoding " + first);
    };
  }
}
