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
    Slice item = decodeItem(unsignedByte());
    int size = position() - start;
    for (int i = 0; i < Listpack.backLinkBytes(size); i++) {
      check(unsignedByte() == Listpack.backLinkByte(size, i), "has a wrong back link");
    }
    return item;
  }

  private Slice decodeItem(int first) throws RdbException {
    if (first < Listpack.STRING_6) {
      return spell(first);
    }
    if (first < Listpack.INTEGER_13) {
      return string(first - Listpack.STRING_6);
    }
    if (first < Listpack.STRING_12) {
      int bits = (first - Listpack.INTEGER_13) << Byte.SIZE | unsignedByte();
      return spell(bits < 1 << 12 ? bits : bits - (1 << 13));
    }
    if (first < Listpack.STRING_32) {
      return string((first - Listpack.STRING_12) << Byte.SIZE | unsignedByte());
    }
    return switch (first) {
      case Listpack.STRING_32 -> string(signed(Integer.BYTES));
      case Listpack.INTEGER_16 -> spell(signed(2));
      case Listpack.INTEGER_24 -> spell(signed(3));
      case Listpack.INTEGER_32 -> spell(signed(4));
      case Listpack.INTEGER_64 -> spell(signed(8));
      default -> throw damage("has the unknown encoding " + first);
    };
  }
}
